sky
{
	surfaceparm sky
	cull none
}
