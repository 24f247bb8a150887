//! The README and the manual say what is so: their commands run, and their links lead somewhere.

mod desk;
mod examples;
mod page;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Once;

use desk::Desk;
use page::{Page, pages, root};

const XTASK: &str = env!("CARGO_BIN_EXE_xtask");

/// The folder with gga and the examples.
fn programs() -> &'static Path {
    static BUILD: Once = Once::new();
    BUILD.call_once(|| _ = cargo("build --workspace --bins --examples"));
    Path::new(XTASK).parent().unwrap()
}

fn cargo(arguments: &str) -> String {
    succeed(Command::new(env!("CARGO")).args(arguments.split(' ')).current_dir(root()))
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The words of a command from this program on, without what a shell takes for itself.
fn call<'a>(line: &'a str, program: &str) -> Option<Vec<&'a str>> {
    let words = line.split([' ', '(', ')']).skip_while(|word| *word != program).skip(1);
    let words: Vec<_> = words.take_while(|word| !["|", ">", "&&", ""].contains(word)).collect();
    (!words.is_empty()).then_some(words)
}

fn mentions(page: &Page) -> impl Iterator<Item = String> {
    page.commands().map(String::from).chain(page.spans())
}

#[test]
#[ignore = "needs cbc, minisat and jq"]
fn every_command_for_users_runs() {
    let (desk, mut count) = (Desk::new(), 0);
    for page in pages() {
        let desk = desk.for_page(&page);
        for line in page.commands() {
            if call(line, "cargo").is_none() && call(line, "gga").or(call(line, "jq")).is_some() {
                desk.run(line);
                count += 1;
            }
        }
    }
    assert!(count >= 20, "{count}");
}

#[test]
fn the_options_in_the_docs_are_those_of_gga() {
    let help =
        |command: &str| succeed(Command::new(programs().join("gga")).args(["help", command]));
    let mentions: Vec<String> = pages().iter().flat_map(mentions).collect();
    for words in
        mentions.iter().filter(|line| !line.contains("cargo ")).filter_map(|line| call(line, "gga"))
    {
        let help = if words[0] == "--help" { words[0].into() } else { help(words[0]) };
        let own = words.iter().take_while(|word| **word != "--");
        for option in own.filter(|word| word.starts_with("--")) {
            assert!(help.contains(option), "gga {} has no {option}", words[0]);
        }
    }
    let commands = succeed(Command::new(programs().join("gga")).arg("help"));
    let commands = commands
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        let help = help(command);
        let options = help.split([' ', '\n', ',', ';']).filter(|word| word.starts_with("--"));
        for wanted in options.map(String::from).chain([format!("gga {command}")]) {
            assert!(mentions.iter().any(|line| line.contains(&wanted)), "no page has {wanted}");
        }
    }
}

/// Most take minutes or hours, or are what CI runs anyway. So they are parsed, and what they name
/// must exist.
#[test]
fn every_command_for_cargo_is_understood() {
    let metadata = cargo("metadata --no-deps --format-version 1");
    let metadata: serde_json::Value = serde_json::from_str(&metadata).unwrap();
    for line in pages().iter().flat_map(mentions) {
        let Some(words) = call(&line, "cargo") else { continue };
        let own = words.split(|word| *word == "--").next().unwrap();
        let after = |flag: &str| own.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1]);
        match words[0] {
            "xtask" => {
                _ = succeed(Command::new(XTASK).args(&words[1..]).env("XTASK_ONLY_PARSE", "1"))
            }
            "deny" => assert!(
                fs::read_to_string(root().join(".ci/run")).unwrap().contains(&words[1..].join(" "))
            ),
            _ => _ = cargo(&format!("{} --help", own.join(" "))),
        }
        if let Some(name) = after("-p") {
            let mut packages = metadata["packages"].as_array().unwrap().iter();
            let targets =
                packages.find(|own| own["name"] == name).expect(&line)["targets"].to_string();
            for target in after("--test").into_iter().chain(after("--example")) {
                assert!(targets.contains(&format!(r#""name":"{target}""#)), "{line}");
            }
        }
        after("--path").inspect(|path| assert!(root().join(path).join("Cargo.toml").exists()));
    }
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_everywhere() {
    let readme = Page::read(root().join("README.md"));
    for page in pages() {
        let name = page.path.strip_prefix(root()).unwrap();
        assert!(page.path == readme.path || readme.links().any(|link| name == link), "{name:?}");
        for link in page.links().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            assert!(path.exists(), "{name:?} links to {link}");
            assert!(anchor.is_empty() || Page::read(path).has_anchor(anchor), "{name:?}: {link}");
        }
    }
}
