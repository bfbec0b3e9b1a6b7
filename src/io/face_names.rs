//! Telling from file names which files are the faces of one sky.
//!
//! A set is names that are the same but for one word, where those words name different faces in
//! one vocabulary. Nothing is split into words first, so `skyrt` and `SkyRight2` both work.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use crate::Named;
use crate::cube::Face;

/// Files that name the faces of one sky.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct NamedSet {
    /// For each face, an index into the names given.
    pub files: [Option<usize>; 6],
    /// The names with `*` for the face.
    pub pattern: String,
    /// Numbers give only an order, where words say which face is the top.
    pub is_numbered: bool,
}

impl NamedSet {
    pub fn len(&self) -> usize {
        self.files.iter().flatten().count()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Vocabulary {
    Axes,
    Words,
    Compass,
    Letters,
    /// Where b is the bottom.
    Initials,
    FromZero,
    FromOne,
}

const WORDS: [&str; 6] = [
    "right rt",
    "left lf lt",
    "top up tp",
    "bottom down dn bot btm bt",
    "front forward ft fr",
    "back backward rear bk",
];

static SPELLINGS: LazyLock<Vec<(Vocabulary, Face, String)>> = LazyLock::new(|| {
    let listed = [
        (Vocabulary::Words, WORDS),
        (Vocabulary::Compass, ["east", "west", "top up", "bottom down", "north", "south"]),
        (Vocabulary::Letters, ["r", "l", "u t", "d", "f", "b"]),
        (Vocabulary::Initials, ["r", "l", "t", "b", "f", "bk"]),
        (Vocabulary::FromZero, ["0", "1", "2", "3", "4", "5"]),
        (Vocabulary::FromOne, ["1", "2", "3", "4", "5", "6"]),
    ];
    let mut all = Vec::new();
    for &face in Face::ALL {
        let axis = ["x", "y", "z"][face as usize / 2];
        for sign in
            ["p pos positive plus +", "n m neg negative minus -"][face as usize % 2].split(' ')
        {
            for gap in ["", "_", "-", " "] {
                all.extend(
                    [format!("{sign}{gap}{axis}"), format!("{axis}{gap}{sign}")]
                        .map(|word| (Vocabulary::Axes, face, word)),
                );
            }
        }
        for (vocabulary, words) in listed {
            all.extend(
                words[face as usize].split(' ').map(|word| (vocabulary, face, word.to_owned())),
            );
        }
    }
    all
});

/// The sets of three or more faces among `names`, fullest first. No file is in two.
pub(super) fn find_sets(names: &[String]) -> Vec<NamedSet> {
    let mut candidates: Vec<NamedSet> =
        [false, true].into_iter().flat_map(|loosely| candidates(names, loosely)).collect();
    candidates.sort_by_key(|set| (6 - set.len(), set.is_numbered));
    let mut claimed = HashSet::new();
    candidates.retain(|set| {
        let is_free =
            set.len() >= 3 && set.files.iter().flatten().all(|file| !claimed.contains(file));
        if is_free {
            claimed.extend(set.files.into_iter().flatten());
        }
        is_free
    });
    candidates
}

/// Some tools name each face twice or three times over, as in `Sky_2_Left+X`. Matching `loosely`
/// overlooks the numbers and side words round the word that decides.
fn candidates(names: &[String], loosely: bool) -> Vec<NamedSet> {
    let split = |name: &String| {
        let lower = name.to_lowercase();
        lower.rsplit_once('.').map_or((lower.clone(), String::new()), |(stem, extension)| {
            (stem.into(), extension.into())
        })
    };
    let names: Vec<(String, String)> = names.iter().map(split).collect();
    let mut groups = BTreeMap::<_, Vec<(Face, usize)>>::new();
    for (file, (stem, _)) in names.iter().enumerate() {
        for (vocabulary, face, word) in
            SPELLINGS.iter().filter(|spelling| !loosely || spelling.0 <= Vocabulary::Words)
        {
            for (at, _) in stem.match_indices(word) {
                let pattern = format!("{}*{}", &stem[..at], &stem[at + word.len()..]);
                let pattern = if loosely { without_other_labels(pattern) } else { pattern };
                groups.entry((*vocabulary, pattern)).or_default().push((*face, file));
            }
        }
    }

    let mut sets = Vec::new();
    for ((vocabulary, pattern), members) in groups.into_iter().filter(|group| group.1.len() >= 3) {
        let is_numbered = vocabulary >= Vocabulary::FromZero;
        // Numbers that run on past six are frames or photographs.
        let exists =
            |number: &str| names.iter().any(|(stem, _)| *stem == pattern.replacen('*', number, 1));
        if is_numbered && (exists("7") || (exists("0") && exists("6"))) {
            continue;
        }
        let set_of = |extension: Option<&str>| {
            let mut files = [None; 6];
            for &(face, file) in members
                .iter()
                .filter(|member| extension.is_none_or(|wanted| names[member.1].1 == wanted))
            {
                if files[face as usize].replace(file).is_some_and(|other| other != file) {
                    return None;
                }
            }
            let pattern =
                extension.map_or(pattern.clone(), |extension| format!("{pattern}.{extension}"));
            Some(NamedSet { files, pattern, is_numbered })
        };
        // Extensions may be mixed, unless that names a face twice: then each makes its own set.
        match set_of(None) {
            Some(set) => sets.push(set),
            None => {
                sets.extend(members.iter().filter_map(|member| set_of(Some(&names[member.1].1))))
            }
        }
    }
    sets
}

fn without_other_labels(pattern: String) -> String {
    let words = WORDS
        .iter()
        .flat_map(|words| words.split(' '))
        .filter(|word| word.len() > 3 || ["top", "up"].contains(word));
    words
        .fold(pattern, |pattern, word| pattern.replace(word, ""))
        .replace(|c: char| c.is_ascii_digit(), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sets(names: &str) -> Vec<NamedSet> {
        find_sets(&names.split(',').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn every_naming_gives_the_faces_in_order() {
        for names in [
            "px.png,nx.png,py.png,ny.png,pz.png,nz.png",
            "posx.JPG,negx.jpg,posy.png,negy.jpg,posz.jpg,negz.jpg",
            "a_xpos.png,a_xneg.png,a_ypos.png,a_yneg.png,a_zpos.png,a_zneg.png",
            "sky+X.png,sky-X.png,sky+Y.png,sky-Y.png,sky+Z.png,sky-Z.png",
            "sky-px.png,sky-nx.png,sky-py.png,sky-ny.png,sky-pz.png,sky-nz.png",
            "positive_x.tga,negative_x.tga,positive_y.tga,negative_y.tga,positive_z.tga,negative_z.tga",
            "BrightSkyRight2K.png,BrightSkyLeft2K.png,BrightSkyUp2K.png,BrightSkyDown2K.png,BrightSkyFront2K.png,BrightSkyBack2K.png",
            "desertrt.tga,desertlf.tga,desertup.tga,desertdn.tga,desertft.tga,desertbk.tga",
            "pano_r.jpg,pano_l.jpg,pano_u.jpg,pano_d.jpg,pano_f.jpg,pano_b.jpg",
            "m_r.png,m_l.png,m_t.png,m_b.png,m_f.png,m_bk.png",
            "c00.png,c01.png,c02.png,c03.png,c04.png,c05.png",
            "1.png,2.png,3.png,4.png,5.png,6.png",
            "Sky_2_Left+X.png,Sky_3_Right-X.png,Sky_4_Up+Y.png,Sky_5_Down-Y.png,Sky_0_Front+Z.png,Sky_1_Back-Z.png",
            "s_right1.png,s_left2.png,s_top3.png,s_bottom4.png,s_front5.png,s_back6.png",
            "Ünï east.png,Ünï west.png,Ünï up.png,Ünï down.png,Ünï north.png,Ünï south.png",
        ] {
            let found = sets(names);
            assert_eq!(found.len(), 1, "{names}: {found:?}");
            assert_eq!(found[0].files, [0, 1, 2, 3, 4, 5].map(Some), "{names}");
        }
    }

    #[test]
    fn sets_are_kept_apart_and_sequences_are_not_sets() {
        let both = |a: &str, b: &str| {
            Face::ALL
                .iter()
                .flat_map(|face| [a, b].map(|name| name.replace('*', face.name())))
                .collect::<Vec<_>>()
        };
        assert_eq!(find_sets(&both("*.png", "*.jpg")).len(), 2);
        assert_eq!(find_sets(&both("sky1_*.png", "sky2_*.png")).len(), 2);
        assert_eq!(sets("f0.png,f1.png,f2.png,f3.png,f4.png,f5.png,f6.png,f7.png"), []);
    }
}
