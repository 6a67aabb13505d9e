use rondo_typescript::{ErrorKind, module_to_function_body, strip};

/// Compares tokens, and checks that no line or column has moved.
#[track_caller]
fn check(source: &str, expected: &str) {
    let stripped = strip(source).unwrap();
    let widths = |text: &str| text.split('\n').map(|line| line.encode_utf16().count()).collect::<Vec<_>>();
    assert_eq!(widths(&stripped), widths(source), "{stripped}");
    let tokens = |text: &str| text.split_whitespace().collect::<String>();
    assert_eq!(tokens(&stripped), tokens(expected));
}

#[test]
fn annotations_go() {
    check("let a: number = 1, b!: string;", "let a = 1, b;");
    check("function f<T>(this: W, a?: T, ...r: T[]): a is T {}", "function f(a, ...r) {}");
    check("try {} catch (e: unknown) {}", "try {} catch (e) {}");
    check("new Map<string, number>(f<T>, g?.<T>(), x!.y)", "new Map(f, g?.(), x.y)");
    check("(a as unknown as B).c = d satisfies E", "(a).c = d");
}

#[test]
fn declarations_of_types_go() {
    check("type A = 1; interface B {} declare const c: 1; declare global {} namespace N { type T = 1 }", ";;;;;");
    check("function f(a: 1): void; function f(a) {}", "; function f(a) {}");
    check(
        "import type A from 'a'; import { type B, c } from 'b'; export { type D, c };",
        "; import { c } from 'b'; export { c };",
    );
}

#[test]
fn classes_keep_only_their_code() {
    check(
        "export abstract class A<T> extends B<T> implements /* implements */ C, D { abstract m(): void; declare d: 1; \
         [k: string]: 1; static readonly s?: 1 = 1; override n?(): void {} }",
        "export class A extends B { ; ; ; static s = 1; ; n() {} }",
    );
}

#[test]
fn lines_do_not_run_together() {
    check("a as T\n(b)()", "a;\n(b)()");
    check("class A { a = 1\n private [k] = 2 }", "class A { a = 1\n ; [k] = 2 }");
    check("class A { get: T\n m() {}\n static?: T\n n() {} }", "class A { get;\n m() {}\n static;\n n() {} }");
    for line_break in ["\n", "\r\n", "\r"] {
        let stripped = strip(&format!("f = (a): {{{line_break}b: 1 }} => a")).unwrap();
        assert!(stripped.split(line_break).last().unwrap().trim().starts_with(") =>"), "{stripped:?}");
    }
    assert!(strip("return <T,\nU>(a) => a").unwrap().starts_with("return ("));
}

#[test]
fn columns_count_utf16_units() {
    check("let a: '😀é' = '😀é';\r\nlet b: 1", "let a = '😀é'; let b");
}

#[test]
fn code_that_needs_generating_is_refused() {
    let sources = [
        "enum E {}",
        "namespace N { export const a = 1 }",
        "class A { constructor(private a) {} }",
        "import a = require('a')",
        "export = 1",
        "let a = <T>b",
    ];
    for source in sources {
        assert_eq!(strip(source).unwrap_err().kind, ErrorKind::Unsupported, "{source}");
    }
    // Without its type this would multiply first.
    assert!(strip("1 + 2 as number * 3").is_err());
    check("1 * 2 as number + 3", "1 * 2 + 3");
}

#[test]
fn a_syntax_error_has_a_place() {
    let error = strip("let a = 1;\nlet b: = 2").unwrap_err();
    assert_eq!((error.kind, error.offset), (ErrorKind::Invalid, 18));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    for (open, close) in [("(", ")"), ("[", "]"), ("!", "")] {
        let source = format!("{}a{}", open.repeat(20_000), close.repeat(20_000));
        assert_eq!(strip(&source).unwrap(), source);
    }
}

#[test]
fn no_prefix_of_a_source_panics() {
    let source =
        "export abstract class É<T> implements I { private [k]?: '😀' = f<T>(a as B)!; m = (a?: 1):\n'é' => 1 }";
    for (end, _) in source.char_indices() {
        if let Err(error) = strip(&source[..end]) {
            assert!(error.offset <= end);
        }
    }
}

#[test]
fn a_library_module_becomes_a_function_body() {
    let body = module_to_function_body("import { a } from './a.ts';\nexport const b: 1 = a;", |id| id.into()).unwrap();
    assert!(body.contains("var { a: a } = __import('./a.ts');") && body.ends_with("return { b };"), "{body}");
    assert!(body.contains("var   b"), "{body}");
    assert!(module_to_function_body("export let a = 1", |id| id.into()).is_err());
}

#[test]
fn a_library_closure_is_not_assigned_straight_to_a_property() {
    let body = module_to_function_body("a.b = (c: C) => (c.d ??= function () {}); e = () => {};", |id| id.into());
    let tokens = body.unwrap().split_whitespace().collect::<String>();
    assert!(tokens.contains("a.b=0?0:(c)=>(c.d??=0?0:function(){});e=()=>{};"), "{tokens}");
}
