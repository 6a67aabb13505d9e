//! Rewrites imports as variables and exports as a returned object.
//!
//! A module's constants become `var`s too. V8 folds one that is never assigned just the same, but does not check at
//! each use that it has been initialized.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use crate::Error;
use crate::edits::Edits;
use crate::erase::is_type_only;

pub fn link(program: &Program, edits: &mut Edits, resolve: &dyn Fn(&str) -> String) -> Result<(), Error> {
    let load = |source: &StringLiteral| format!("__import('{}')", resolve(&source.value));
    let mut exports = Vec::new();
    for statement in program.body.iter().filter(|statement| !is_type_only(statement)) {
        let span = statement.span();
        match statement {
            Statement::ImportDeclaration(it) if it.phase == Some(ImportPhase::Defer) => {
                edits.replace(span, declare_imports(it, &format!("__defer('{}')", resolve(&it.source.value))));
            }
            Statement::ImportDeclaration(it) => edits.replace(span, declare_imports(it, &load(&it.source))),
            Statement::ExportDeclaration(it) => {
                edits.blank(Span::new(span.start, it.declaration.span().start));
                exports.extend(declared_names(&it.declaration)?);
                if let Declaration::VariableDeclaration(variables) = &it.declaration {
                    unguard(variables, edits);
                }
            }
            Statement::VariableDeclaration(variables) => unguard(variables, edits),
            Statement::ExportDefaultDeclaration(it) => {
                let keywords = Span::new(span.start, it.declaration.span().start);
                let name = match &it.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
                    ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
                    _ => None,
                };
                edits.replace(keywords, if name.is_some() { "" } else { "const __default = " });
                exports.push(format!("default: {}", name.map_or("__default", |id| id.name.as_str())));
            }
            Statement::ExportNamedDeclaration(it) => {
                edits.blank(span);
                exports.extend(exported_values(&it.specifiers, ""));
            }
            Statement::ExportFromDeclaration(it) => {
                edits.blank(span);
                exports.extend(exported_values(&it.specifiers, &(load(&it.source) + ".")));
            }
            Statement::ExportAllDeclaration(it) => {
                edits.blank(span);
                let key = it.exported.as_ref().map_or("...".into(), |name| format!("{name}: "));
                exports.push(key + &load(&it.source));
            }
            _ => {}
        }
    }
    YoungClosures(edits).visit_program(program);
    for comment in &program.comments {
        edits.blank(comment.span);
    }
    edits.replace(Span::empty(program.source_text.len() as u32), format!("\nreturn {{ {} }};", exports.join(", ")));
    Ok(())
}

/// V8 takes `object.key = () => {}` for a method, and until its top tier makes the closure in the old space. That is
/// slow, and keeps all that it captures alive until a full collection. Any expression around the function hides it.
struct YoungClosures<'e>(&'e mut Edits);

impl<'a> Visit<'a> for YoungClosures<'_> {
    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        if it.left.is_member_expression() && it.right.is_function() {
            self.0.replace(Span::empty(it.right.span().start), "0 ? 0 : ");
        }
        walk::walk_assignment_expression(self, it);
    }
}

fn unguard(variables: &VariableDeclaration, edits: &mut Edits) {
    if variables.kind.is_const() {
        edits.replace(Span::sized(variables.span.start, "const".len() as u32), "var  ");
    }
}

fn declare_imports(import: &ImportDeclaration, module: &str) -> String {
    let mut names = Vec::new();
    let mut namespace = String::new();
    for specifier in import.specifiers.iter().flatten() {
        match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(it) if it.import_kind.is_type() => {}
            ImportDeclarationSpecifier::ImportSpecifier(it) => names.push(format!("{}: {}", it.imported, it.local)),
            ImportDeclarationSpecifier::ImportDefaultSpecifier(it) => names.push(format!("default: {}", it.local)),
            ImportDeclarationSpecifier::ImportNamespaceSpecifier(it) => namespace = format!("{} = {module}", it.local),
        }
    }
    let named = (!names.is_empty() || namespace.is_empty()).then(|| format!("{{ {} }} = {module}", names.join(", ")));
    let declarators: Vec<_> = named.into_iter().chain((!namespace.is_empty()).then_some(namespace)).collect();
    format!("var {};", declarators.join(", "))
}

fn declared_names(declaration: &Declaration) -> Result<Vec<String>, Error> {
    let Declaration::VariableDeclaration(variables) = declaration else {
        return Ok(declaration.id().iter().map(ToString::to_string).collect());
    };
    if !variables.kind.is_const() {
        return Err(Error::unsupported("only constants can be exported", variables.span.start));
    }
    Ok(variables.declarations.iter().flat_map(|it| it.id.get_binding_identifiers()).map(ToString::to_string).collect())
}

fn exported_values(specifiers: &[ExportSpecifier], owner: &str) -> Vec<String> {
    let values = specifiers.iter().filter(|it| !it.export_kind.is_type());
    values.map(|it| format!("{}: {owner}{}", it.exported, it.local)).collect()
}
