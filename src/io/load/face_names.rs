//! Telling from file names which files are the faces of one sky.
//!
//! A set is names that are the same but for one word, where those words name different faces in
//! one vocabulary. Nothing is split into words first, so `skyrt` and `SkyRight2` both work.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use crate::Named;
use crate::cube::Face;
use crate::sky::Labels;

/// Files that name the faces of one sky.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct NamedSet {
    /// For each face, an index into the names given.
    pub files: [Option<usize>; 6],
    /// The names with `*` for the face.
    pub pattern: String,
    pub labels: Labels,
}

impl NamedSet {
    pub fn len(&self) -> usize {
        self.files.iter().flatten().count()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

type Spelling = (Vocabulary, Face, String);

/// Every word for a face, by its first byte.
static SPELLINGS: LazyLock<Vec<Vec<Spelling>>> = LazyLock::new(|| {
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
    let starting_with =
        |byte: u8| all.iter().filter(|word| word.2.as_bytes()[0] == byte).cloned().collect();
    (0..=u8::MAX).map(starting_with).collect()
});

/// Each word for a face in `stem`, with its place. Only the last digit of a number can be one.
fn words_in(stem: &str) -> impl Iterator<Item = (usize, &'static Spelling)> {
    let bytes = stem.as_bytes();
    let is_inside_number =
        |at: &usize| bytes[*at..].get(..2).is_some_and(|pair| pair.iter().all(u8::is_ascii_digit));
    (0..bytes.len()).filter(move |at| !is_inside_number(at)).flat_map(move |at| {
        let spellings = SPELLINGS[usize::from(bytes[at])].iter();
        spellings
            .filter(move |word| bytes[at..].starts_with(word.2.as_bytes()))
            .map(move |word| (at, word))
    })
}

/// Whether the numbers of a pattern run on past six or start below it, as those of frames or photographs do.
fn is_in_long_sequence(pattern: &str, stems: &HashSet<&str>) -> bool {
    let exists = |digit: &str| stems.contains(pattern.replacen('*', digit, 1).as_str());
    let (before, after) = pattern.split_once('*').unwrap_or_default();
    let prefix = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let tens = &before[prefix.len()..];
    let follows_nine = tens.parse::<u64>().is_ok_and(|number| {
        let previous = number.saturating_mul(10).saturating_sub(1);
        let widths = [tens.len(), tens.len() + 1];
        number > 0
            && widths
                .iter()
                .any(|width| stems.contains(format!("{prefix}{previous:0width$}{after}").as_str()))
    });
    exists("7") || (exists("0") && exists("6")) || follows_nine
}

/// The sets of three or more faces among `names`, fullest first. No file is in two.
pub(super) fn find_sets(names: &[String]) -> Vec<NamedSet> {
    let mut candidates: Vec<NamedSet> =
        [false, true].into_iter().flat_map(|loosely| candidates(names, loosely)).collect();
    candidates.sort_by_key(|set| (6 - set.len(), set.labels == Labels::Numbers));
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
    let mut groups = HashMap::<_, Vec<(Face, usize)>>::new();
    let mut has_short_words = vec![false; names.len()];
    for (file, (stem, _)) in names.iter().enumerate() {
        for (at, (vocabulary, face, word)) in words_in(stem) {
            if loosely && *vocabulary > Vocabulary::Words {
                continue;
            }
            has_short_words[file] |= word == "lf";
            let pattern = [&stem[..at], "*", &stem[at + word.len()..]].concat();
            let pattern = if loosely { without_other_labels(pattern) } else { pattern };
            groups.entry((*vocabulary, pattern)).or_default().push((*face, file));
        }
    }
    let has_three_faces = |members: &Vec<(Face, usize)>| {
        Face::ALL.iter().filter(|&&face| members.iter().any(|member| member.0 == face)).count() >= 3
    };
    let mut groups: Vec<_> = groups.into_iter().filter(|group| has_three_faces(&group.1)).collect();
    groups.sort_unstable_by(|a, b| a.0.cmp(&b.0));

    let stems: HashSet<&str> = names.iter().map(|name| name.0.as_str()).collect();
    let mut sets = Vec::new();
    for ((vocabulary, pattern), members) in groups {
        let is_short =
            members.iter().any(|&(face, file)| face == Face::Nx && has_short_words[file]);
        let labels = match vocabulary {
            Vocabulary::Axes | Vocabulary::Compass => Labels::Axes,
            Vocabulary::Words if is_short => Labels::ShortWords,
            Vocabulary::Words | Vocabulary::Letters | Vocabulary::Initials => Labels::Words,
            Vocabulary::FromZero | Vocabulary::FromOne => Labels::Numbers,
        };
        if labels == Labels::Numbers && is_in_long_sequence(&pattern, &stems) {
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
            Some(NamedSet { files, pattern, labels })
        };
        // Extensions may be mixed, unless that names a face twice: then each makes its own set.
        match set_of(None) {
            Some(set) => sets.push(set),
            None => {
                let extensions: BTreeSet<&str> =
                    members.iter().map(|member| names[member.1].1.as_str()).collect();
                sets.extend(extensions.into_iter().filter_map(|extension| set_of(Some(extension))));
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
        assert_eq!(sets("f9.png,f10.png,f11.png,f12.png,f13.png,f14.png,f15.png"), []);
    }
}
