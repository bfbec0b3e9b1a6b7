// The least game that DarkPlaces runs: one player, who looks where two console variables say.
entity self;
.vector angles;
.float fixangle;
.float health;
.string classname;
float(string name) cvar = #45;

void() main = {};
void() worldspawn = {};
void() StartFrame = {};
void() SetNewParms = {};
void() ClientConnect = {};
void() ClientDisconnect = {};
void() PutClientInServer = { self.health = 100; };
void() PlayerPreThink = {};
void() PlayerPostThink = {
    self.angles_x = cvar("look_pitch");
    self.angles_y = cvar("look_yaw");
    self.fixangle = 1;
};
