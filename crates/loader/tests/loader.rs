use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rondo_loader::{
    CodeKey, CodePack, ImportOptions, RequireOptions, Resolver, decode_mappings, path_to_url, url_to_path,
};

struct Project(String);

impl Project {
    fn new(name: &str, files: &[(&str, &str)]) -> Self {
        let root =
            std::env::temp_dir().canonicalize().unwrap().join(format!("rondo-loader-{}-{name}", std::process::id()));
        fs::create_dir_all(&root).unwrap();
        for (path, text) in files {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
        Self(root.to_str().unwrap().into())
    }

    /// The path inside the project, or the error's code.
    fn import(&self, specifier: &str) -> String {
        let options = ImportOptions { conditions: &["node", "import"], preserve_symlinks: false };
        let found = Resolver::default().resolve(specifier, &path_to_url(&format!("{}/src/main.js", self.0)), options);
        found.map_or_else(|failure| failure.code.into(), |url| url.replace(&path_to_url(&self.0), ""))
    }

    fn require(&self, resolver: &mut Resolver, request: &str) -> Option<String> {
        let options =
            RequireOptions { extensions: &[".js", ".json"], conditions: &["require"], preserve_symlinks: false };
        let found = resolver.find(request, &[&self.0, &format!("{}/node_modules", self.0)], options);
        found.map_or_else(|failure| Some(failure.code.into()), |path| path.map(|path| path.replace(&self.0, "")))
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).unwrap();
    }
}

#[test]
fn require_tries_files_then_folders() {
    let files = [
        ("a.js", ""),
        ("a/index.js", ""),
        ("node_modules/p/package.json", r#"{"main":"lib"}"#),
        ("node_modules/p/lib/index.json", ""),
    ];
    let project = Project::new("require", &files);
    let resolver = &mut Resolver::default();
    assert_eq!(project.require(resolver, "./a").unwrap(), "/a.js");
    assert_eq!(project.require(resolver, "./a/").unwrap(), "/a/index.js");
    assert_eq!(project.require(resolver, "p").unwrap(), "/node_modules/p/lib/index.json");
    assert_eq!(project.require(resolver, "./later"), None);
    symlink("a/index.js", format!("{}/later.js", project.0)).unwrap();
    symlink("a", format!("{}/linked", project.0)).unwrap();
    assert_eq!(project.require(resolver, "./later").unwrap(), "/a/index.js");
    assert_eq!(project.require(resolver, "./linked").unwrap(), "/a/index.js");
}

#[test]
fn exports_choose_and_confine() {
    let manifest = "\u{feff}{\r\n\"exports\": {\".\": {\"require\": \"./c.js\", \"import\": [\"bad\", \"./m.js\"]}, \
        \"./x/*\": \"./lib/*.js\", \"./x/hidden/*\": null, \"./out\": \"./../secret.js\"}}";
    let files = [
        ("node_modules/p/package.json", manifest),
        ("node_modules/p/c.js", ""),
        ("node_modules/p/m.js", ""),
        ("node_modules/p/lib/a b.js", ""),
        ("node_modules/secret.js", ""),
    ];
    let project = Project::new("exports", &files);
    assert_eq!(project.require(&mut Resolver::default(), "p").unwrap(), "/node_modules/p/c.js");
    for (specifier, outcome) in [
        ("p", "/node_modules/p/m.js"),
        ("p/x/a b", "/node_modules/p/lib/a%20b.js"),
        ("p/m.js", "ERR_PACKAGE_PATH_NOT_EXPORTED"),
        ("p/x/hidden/a", "ERR_PACKAGE_PATH_NOT_EXPORTED"),
        ("p/out", "ERR_INVALID_PACKAGE_TARGET"),
        ("p/x/../../secret", "ERR_INVALID_MODULE_SPECIFIER"),
        ("p/x/%2e%2e/%2E%2E/secret", "ERR_INVALID_MODULE_SPECIFIER"),
        ("p/x/.\t./.\t./secret", "ERR_INVALID_PACKAGE_TARGET"),
        ("p/x/a%2Fb", "ERR_INVALID_MODULE_SPECIFIER"),
        ("p/x/none", "ERR_MODULE_NOT_FOUND"),
    ] {
        assert_eq!(project.import(specifier), outcome, "{specifier}");
    }
}

#[test]
fn imports_and_own_name_go_through_the_scope() {
    let manifest = r##"{"name":"me","exports":"./a.js","imports":{"#a":"./a.js","#dep":"bad"}}"##;
    let project =
        Project::new("imports", &[("package.json", manifest), ("a.js", ""), ("node_modules/bad/package.json", "{")]);
    assert_eq!(project.import("#a"), "/a.js");
    assert_eq!(project.import("me"), "/a.js");
    assert_eq!(project.import("../a.js?v=1#top"), "/a.js?v=1#top");
    assert_eq!(project.import("#b"), "ERR_PACKAGE_IMPORT_NOT_DEFINED");
    assert_eq!(project.import("#dep"), "ERR_INVALID_PACKAGE_CONFIG");
    assert_eq!(project.import("../node_modules"), "ERR_UNSUPPORTED_DIR_IMPORT");
}

#[test]
fn any_path_survives_being_a_url() {
    for odd in (1..=0x17f).filter_map(char::from_u32).filter(|it| !"\\/".contains(*it)) {
        let path = format!("/a{odd}20/{odd}b");
        assert_eq!(url_to_path(&path_to_url(&path)).unwrap(), path);
    }
}

#[test]
fn mappings_are_relative_to_the_last() {
    assert_eq!(
        decode_mappings("AAAA,IAAIC;;gBCCD,C,!"),
        [[0, 0, 0, 0, 0, -1], [0, 4, 0, 0, 4, 1], [2, 16, 1, 1, 3, -1], [2, 17, -1, 0, 0, -1]]
    );
}

const KEYS: [CodeKey; 2] = [CodeKey { module: 1, source: 10 }, CodeKey { module: 2, source: 20 }];
const CODE: &[u8] = b"compiled";

fn saved_pack(project: &Project) -> (PathBuf, u32) {
    let folder = Path::new(&project.0);
    let user = fs::metadata(folder).unwrap().uid();
    for key in KEYS {
        CodePack::open(folder, 7, user).save(vec![(key, CODE.into())]).unwrap();
    }
    (fs::read_dir(folder).unwrap().next().unwrap().unwrap().path(), user)
}

fn read(project: &Project, user: u32, key: CodeKey) -> Option<Vec<u8>> {
    let mut code = Vec::new();
    CodePack::open(Path::new(&project.0), 7, user).read(key, &mut code).then_some(code)
}

#[test]
fn a_pack_serves_only_its_owner_and_source() {
    let project = Project::new("pack", &[]);
    let (file, user) = saved_pack(&project);
    assert!(KEYS.iter().all(|key| read(&project, user, *key).unwrap() == CODE));
    assert_eq!(read(&project, user, CodeKey { module: 1, source: 11 }), None);
    assert_eq!(fs::metadata(&file).unwrap().mode() & 0o777, 0o600);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o666)).unwrap();
    assert_eq!(read(&project, user, KEYS[0]), None);
}

#[test]
fn a_damaged_pack_never_gives_wrong_code() {
    let project = Project::new("damage", &[]);
    let (file, user) = saved_pack(&project);
    let whole = fs::read(&file).unwrap();
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x81;
        for damaged in [&flipped, &whole[..at]] {
            fs::write(&file, damaged).unwrap();
            assert!(KEYS.iter().all(|key| read(&project, user, *key).is_none_or(|code| code == CODE)));
        }
    }
}

#[test]
fn the_lexer_sees_only_its_source() {
    let text = "module.exports = { a, ...require('b') };\n((((";
    let source = text.trim_end_matches('(');
    assert_eq!(rondo_loader::lexed_exports(source), (vec!["a".into()], vec!["b".into()]));
    assert_eq!(rondo_loader::lexed_exports(&"(".repeat(100_000)), (vec![], vec![]));
}

#[test]
fn a_repeated_export_is_listed_once() {
    let source = r"exports.b = exports.a = void 0; exports.a = 1; exports['\u0062'] = 2;";
    assert_eq!(rondo_loader::lexed_exports(source).0, ["b", "a"]);
}
