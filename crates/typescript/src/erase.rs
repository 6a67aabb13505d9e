//! Finds the parts of a program that only the type checker reads.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use crate::Error;
use crate::edits::Edits;

const MODIFIERS: [&str; 6] = ["abstract", "override", "private", "protected", "public", "readonly"];

pub fn erase(program: &Program, edits: &mut Edits) -> Result<(), Error> {
    let mut eraser = Eraser { source: program.source_text, comments: &program.comments, edits, refusal: None };
    eraser.visit_program(program);
    eraser.refusal.map_or(Ok(()), Err)
}

/// Whether a statement leaves nothing behind at run time.
pub fn is_type_only(statement: &Statement) -> bool {
    match statement {
        Statement::ImportDeclaration(it) => it.import_kind.is_type(),
        Statement::ExportAllDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportNamedDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportFromDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportDeclaration(it) => declares_only_types(&it.declaration),
        Statement::ExportDefaultDeclaration(it) => match &it.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.body.is_none(),
            kind => matches!(kind, ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)),
        },
        Statement::TSNamespaceExportDeclaration(_) => true,
        _ => statement.as_declaration().is_some_and(declares_only_types),
    }
}

fn declares_only_types(declaration: &Declaration) -> bool {
    match declaration {
        Declaration::FunctionDeclaration(it) => it.body.is_none(),
        Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => true,
        Declaration::TSImportEqualsDeclaration(it) => it.import_kind.is_type(),
        Declaration::TSNamespaceDeclaration(it) => it.declare || holds_only_types(it),
        _ => declaration.declare(),
    }
}

fn holds_only_types(namespace: &TSNamespaceDeclaration) -> bool {
    match &namespace.body {
        TSNamespaceDeclarationBody::TSModuleBlock(block) => block.body.iter().all(is_type_only),
        TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => holds_only_types(inner),
    }
}

struct Eraser<'e> {
    source: &'e str,
    comments: &'e [Comment],
    edits: &'e mut Edits,
    refusal: Option<Error>,
}

impl Eraser<'_> {
    fn refuse(&mut self, what: &str, span: Span) {
        let message = format!("TypeScript {what} is not supported in strip-only mode");
        self.refusal.get_or_insert(Error::unsupported(message, span.start));
    }

    /// The offset of the first character from `offset` on that is neither white space nor comment.
    fn next_token(&self, mut offset: u32) -> u32 {
        loop {
            let rest = &self.source[offset as usize..];
            offset += (rest.len() - rest.trim_start().len()) as u32;
            match self.comments.binary_search_by_key(&offset, |comment| comment.span.start) {
                Ok(index) => offset = self.comments[index].span.end,
                Err(_) => return offset,
            }
        }
    }

    fn is_in_comment(&self, offset: u32) -> bool {
        let next = self.comments.partition_point(|comment| comment.span.end <= offset);
        self.comments.get(next).is_some_and(|comment| comment.span.start <= offset)
    }

    fn starts_with(&self, offset: u32, characters: &[char]) -> bool {
        self.source[offset as usize..].starts_with(characters)
    }

    /// Erases the next token if it is one of `marks`, and returns where it ends.
    fn blank_mark(&mut self, offset: u32, marks: &[char]) -> u32 {
        let at = self.next_token(offset);
        if !self.starts_with(at, marks) {
            return offset;
        }
        self.edits.blank(Span::sized(at, 1));
        at + 1
    }

    fn blank_list_item(&mut self, span: Span) {
        self.edits.blank(span);
        self.blank_mark(span.end, &[',']);
    }

    fn blank_modifiers(&mut self, start: u32, end: u32) {
        let mut at = self.next_token(start);
        while at < end {
            let length = self.source[at as usize..end as usize].bytes().take_while(u8::is_ascii_lowercase).count();
            let word = Span::sized(at, length as u32);
            if length == 0 {
                return;
            }
            if MODIFIERS.contains(&word.source_text(self.source)) {
                // Without the semicolon, `[key]` or `*name` would continue the member above.
                self.edits.replace(word, if at == start { ";" } else { "" });
            }
            at = self.next_token(word.end);
        }
    }

    fn blank_around_key(&mut self, member: Span, key: &PropertyKey, computed: bool) {
        self.blank_modifiers(member.start, key.span().start);
        let key_end = if computed { self.next_token(key.span().end) + 1 } else { key.span().end };
        self.blank_mark(key_end, &['?', '!']);
    }

    fn blank_assertion(&mut self, operand: &Expression, whole: Span) {
        self.visit_expression(operand);
        // A type ends the statement where the bare operand would run on into the next line.
        let runs_on = self.starts_with(self.next_token(whole.end), &['(', '[', '`']);
        self.edits.replace(Span::new(operand.span().end, whole.end), if runs_on { ";" } else { "" });
    }

    fn spans_lines(&self, start: u32, end: u32) -> bool {
        self.source[start as usize..end as usize].contains(['\n', '\r', '\u{2028}', '\u{2029}'])
    }
}

impl<'a> Visit<'a> for Eraser<'_> {
    fn visit_statement(&mut self, it: &Statement<'a>) {
        if is_type_only(it) {
            self.edits.replace(it.span(), ";");
        } else {
            walk::walk_statement(self, it);
        }
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        if it.r#abstract {
            self.edits.blank(Span::sized(it.span.start, "abstract".len() as u32));
        }
        if let (Some(first), Some(last)) = (it.implements.first(), it.implements.last()) {
            let places = self.source[..first.span.start as usize].rmatch_indices("implements");
            let keyword = places.map(|(at, _)| at as u32).find(|at| !self.is_in_comment(*at));
            self.edits.blank(Span::new(keyword.unwrap_or(first.span.start), last.span.end));
        }
        walk::walk_class(self, it);
    }

    fn visit_class_element(&mut self, it: &ClassElement<'a>) {
        match it {
            ClassElement::MethodDefinition(method) if method.value.body.is_some() => {
                self.blank_around_key(method.span, &method.key, method.computed);
            }
            ClassElement::PropertyDefinition(field) if !field.declare && !it.is_abstract() => {
                // Bare, a field with such a name would become a modifier of the member below.
                let is_keyword = ["get", "set", "static", "accessor"].iter().any(|word| field.key.is_specific_id(word));
                if is_keyword && field.value.is_none() {
                    self.edits.replace(Span::new(field.key.span().end, field.span.end), ";");
                }
                self.blank_around_key(field.span, &field.key, field.computed);
            }
            ClassElement::AccessorProperty(field) if !it.is_abstract() => {
                self.blank_around_key(field.span, &field.key, field.computed);
            }
            ClassElement::StaticBlock(_) => {}
            _ => return self.edits.replace(it.span(), ";"),
        }
        walk::walk_class_element(self, it);
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        // No line break may follow `async` or `return`, or precede `=>`: the parentheses move instead.
        let parameters = it.params.span;
        if let Some(generics) = &it.type_parameters
            && self.spans_lines(generics.span.start, parameters.start)
        {
            self.edits.replace(Span::new(generics.span.start, parameters.start + 1), "(");
        }
        if let Some(result) = &it.return_type
            && self.spans_lines(parameters.end, result.span.end)
        {
            let last = self.source.floor_char_boundary(result.span.end as usize - 1) as u32;
            self.edits.blank(Span::new(parameters.end - 1, last));
            self.edits.replace(Span::new(last, result.span.end), ")");
        }
        walk::walk_arrow_function_expression(self, it);
    }

    fn visit_formal_parameter(&mut self, it: &FormalParameter<'a>) {
        if it.accessibility.is_some() || it.readonly || it.r#override {
            self.refuse("parameter property", it.span);
        }
        if it.optional {
            self.blank_mark(it.pattern.span().end, &['?']);
        }
        walk::walk_formal_parameter(self, it);
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if it.definite {
            self.blank_mark(it.id.span().end, &['!']);
        }
        walk::walk_variable_declarator(self, it);
    }

    fn visit_import_specifier(&mut self, it: &ImportSpecifier<'a>) {
        if it.import_kind.is_type() {
            self.blank_list_item(it.span);
        }
    }

    fn visit_export_specifier(&mut self, it: &ExportSpecifier<'a>) {
        if it.export_kind.is_type() {
            self.blank_list_item(it.span);
        }
    }

    fn visit_ts_this_parameter(&mut self, it: &TSThisParameter<'a>) {
        self.blank_list_item(it.span);
    }

    fn visit_ts_type_annotation(&mut self, it: &TSTypeAnnotation<'a>) {
        self.edits.blank(it.span);
    }

    fn visit_ts_type_parameter_declaration(&mut self, it: &TSTypeParameterDeclaration<'a>) {
        self.edits.blank(it.span);
    }

    fn visit_ts_type_parameter_instantiation(&mut self, it: &TSTypeParameterInstantiation<'a>) {
        self.edits.blank(it.span);
    }

    fn visit_ts_as_expression(&mut self, it: &TSAsExpression<'a>) {
        self.blank_assertion(&it.expression, it.span);
    }

    fn visit_ts_satisfies_expression(&mut self, it: &TSSatisfiesExpression<'a>) {
        self.blank_assertion(&it.expression, it.span);
    }

    fn visit_ts_non_null_expression(&mut self, it: &TSNonNullExpression<'a>) {
        self.visit_expression(&it.expression);
        self.edits.blank(Span::sized(it.span.end - 1, 1));
    }

    fn visit_ts_type_assertion(&mut self, it: &TSTypeAssertion<'a>) {
        let message = "The angle-bracket syntax for type assertions, `<T>expr`, is not supported in type strip mode. \
            Instead, use the 'as' syntax: `expr as T`.";
        self.refusal.get_or_insert(Error::unsupported(message, it.span.start));
    }

    fn visit_ts_enum_declaration(&mut self, it: &TSEnumDeclaration<'a>) {
        self.refuse("enum", it.span);
    }

    fn visit_ts_namespace_declaration(&mut self, it: &TSNamespaceDeclaration<'a>) {
        self.refuse("namespace declaration", it.span);
    }

    fn visit_ts_import_equals_declaration(&mut self, it: &TSImportEqualsDeclaration<'a>) {
        self.refuse("import equals declaration", it.span);
    }

    fn visit_ts_export_assignment(&mut self, it: &TSExportAssignment<'a>) {
        self.refuse("export assignment", it.span);
    }
}
