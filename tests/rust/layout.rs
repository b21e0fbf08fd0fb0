//! The rules of docs/architecture.md, checked on the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::Visit;
use syn::{Item, UseTree};

type Module = Vec<String>;

#[derive(Default)]
struct File {
    /// The paths that it names, from the crate's root.
    paths: Vec<Module>,
    /// What it passes on, by name.
    exports: BTreeMap<String, Module>,
}

struct Paths(Vec<Module>);

impl Visit<'_> for Paths {
    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn flatten(tree: &UseTree, prefix: &[String]) -> Vec<Module> {
    let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &with(&path.ident)),
        UseTree::Name(name) => vec![with(&name.ident)],
        UseTree::Rename(name) => vec![with(&name.ident)],
        UseTree::Group(group) => group.items.iter().flat_map(|own| flatten(own, prefix)).collect(),
        UseTree::Glob(_) => vec![prefix.to_vec()],
    }
}

fn from_root(module: &[String], path: &[String]) -> Option<Module> {
    match path[0].as_str() {
        "crate" => Some(path[1..].to_vec()),
        "super" => {
            let steps = path.iter().take_while(|&name| name == "super").count();
            Some([&module[..module.len() - steps], &path[steps..]].concat())
        }
        _ => None,
    }
}

fn read_folder(folder: &Path, module: &[String], files: &mut BTreeMap<Module, File>) {
    let entries: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let count = entries.iter().filter(|path| path.is_file()).count();
    assert!(count <= 14, "{folder:?} has {count} files");
    for path in entries {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        let is_root = name == "mod" || name == "lib";
        let own = if is_root { module.to_vec() } else { [module, &[name]].concat() };
        if path.is_dir() {
            read_folder(&path, &own, files);
            continue;
        }
        let mut file = File::default();
        let mut named = Paths(Vec::new());
        for item in syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items {
            match item {
                Item::Use(import) if is_root => {
                    for path in flatten(&import.tree, &[]) {
                        let whole = from_root(&own, &path).unwrap_or([&own[..], &path].concat());
                        file.exports.insert(path[path.len() - 1].clone(), whole);
                    }
                }
                Item::Use(import) => named.0.extend(flatten(&import.tree, &[])),
                // A file's own tests may use anything.
                Item::Mod(_) => {}
                item => named.visit_item(&item),
            }
        }
        file.paths = named.0.iter().filter_map(|path| from_root(&own, path)).collect();
        files.insert(own, file);
    }
}

/// The file that defines what a path names.
fn home(files: &BTreeMap<Module, File>, path: &[String]) -> Module {
    let len = (0..=path.len()).rfind(|&len| files.contains_key(&path[..len])).unwrap();
    match path.get(len).and_then(|name| files[&path[..len]].exports.get(name)) {
        Some(source) if source != &path[..=len] => home(files, source),
        _ => path[..len].to_vec(),
    }
}

/// For each file, the others that it uses.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let mut files = BTreeMap::new();
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut files);
    let used = |(module, file): (&Module, &File)| {
        let homes = file.paths.iter().map(|path| home(&files, path));
        (module.clone(), homes.filter(|home| home != module && !home.is_empty()).collect())
    };
    files.iter().map(used).collect()
}

#[test]
fn an_area_imports_only_from_lower_floors() {
    let floor = |module: &Module| match module[0].as_str() {
        "base" => 1,
        "rank" => 3,
        "study" => 4,
        "ffi" => 5,
        _ => 2,
    };
    let imports = imports();
    assert!(imports.values().flatten().count() > 500);
    for (module, used) in &imports {
        for other in used {
            assert!(
                other[0] == module[0] || floor(other) < floor(module),
                "{module:?} uses {other:?}"
            );
        }
    }
}

#[test]
fn no_files_import_each_other() {
    let mut left = imports();
    // What uses nothing that is left, or is used by nothing that is left, is on no circle.
    loop {
        let before = left.clone();
        left.retain(|module, used| {
            used.retain(|other| before.contains_key(other));
            !used.is_empty() && before.values().any(|used| used.contains(module))
        });
        if left == before {
            break;
        }
    }
    let join = |module: &Module| module.join("::");
    let circles: Vec<_> = left
        .iter()
        .map(|(module, used)| {
            format!("{} uses {:?}", join(module), used.iter().map(join).collect::<Vec<_>>())
        })
        .collect();
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn every_analysis_begins_a_call() {
    fn count(folder: &Path) -> usize {
        let of_entry = |entry: std::io::Result<fs::DirEntry>| {
            let path = entry.unwrap().path();
            if path.is_dir() {
                return count(&path);
            }
            let text = fs::read_to_string(&path).unwrap();
            let functions =
                text.split("\npub fn ").skip(1).filter_map(|rest| rest.split_once("{\n"));
            let analyses = functions.filter(|(head, _)| head.contains("&Context"));
            analyses
                .inspect(|(head, body)| assert!(body.starts_with("    begin!(ctx);"), "{head}"))
                .count()
        };
        fs::read_dir(folder).unwrap().map(of_entry).sum()
    }
    assert!(count(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) > 60);
}
