//! Runs every `welkin` command that the manual shows, and follows its links.

use std::path::{Path, PathBuf};

use crate::support::*;

/// The files that the manual's commands name, and how each is made.
const EXAMPLE_FILES: &[&str] = &[
    "convert --builtin day -o sky.hdr --to equirect --size 512",
    "convert --builtin clear -o sunset.hdr --size 512 --sun-at 0,5",
    "convert sky.hdr -o sky.exr",
    "convert sky.hdr -o pano.jpg",
    "convert sky.hdr -o skybox/{face}.png",
    "convert sky.hdr -o assets/sky/{face}.png",
    "convert sky.hdr -o skies/day.exr",
    "convert sunset.hdr -o skies/dusk.hdr",
    "render sky.hdr -o lens.jpg --size 200x200",
    "render sky.hdr -o sweep.jpg --size 400x100",
    "render sky.hdr -o no-zenith.jpg --size 360x135",
    "convert sky.hdr -o shuffled/{face}.png",
];

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<PathBuf> = docs.filter(|path| path.is_file()).collect();
    pages.extend(["README.md", "CHANGELOG.md"].map(|name| root.join(name)));
    pages
}

/// What follows `welkin` on each line of a page's shell blocks.
fn commands(page: &Path) -> Vec<String> {
    let page = std::fs::read_to_string(page).unwrap();
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("sh\n"));
    blocks
        .flat_map(str::lines)
        .filter_map(|line| line.strip_prefix("welkin "))
        .map(String::from)
        .collect()
}

#[test]
fn its_commands_work() {
    let scratch = Scratch::new();
    EXAMPLE_FILES.iter().for_each(|command| drop(scratch.run(command)));
    scratch.write("shuffled/px.png", scratch.read("skybox/nz.png"));
    scratch.write("shuffled/nz.png", scratch.read("skybox/px.png"));

    let all: Vec<String> = pages().iter().flat_map(|page| commands(page)).collect();
    assert!(all.len() > 20);
    for command in all {
        // zsh passes a pasted `#` on as an argument.
        assert!(!command.contains(" #"), "{command}");
        match command.split(' ').next().unwrap() {
            "check" if command.contains("shuffled") => drop(scratch.exits(3, &command)),
            "render" | "info" | "convert" | "bake" | "check" | "diff" => {
                drop(scratch.run(&command))
            }
            // This would open the window, so only its options are tried.
            _ => drop(scratch.run(&format!("{command} --version"))),
        }
    }
}

#[test]
fn its_links_lead_somewhere() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            if !wanted.is_empty() {
                let target = std::fs::read_to_string(target).unwrap();
                let mut headings = target.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|heading| anchor(heading) == wanted),
                    "{}: {link}",
                    page.display()
                );
            }
        }
    }
}
