//! `#[binding]`: one declaration gives a native function its slow and fast forms.

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, GenericArgument, ItemFn, PathArguments, ReturnType, Type, parse_macro_input};

/// Declares a function that JavaScript can call, under its name in camel case.
///
/// An optional first parameter is the `&mut Scope`; the others implement `FromJs`, and the result
/// `IntoJs`. Beside the function this makes a module of the same name holding its `BINDING`.
///
/// `#[binding(fast)]` adds a form that optimised code calls directly. Such a function returns
/// nothing, `bool` or a number, or a `Result` of one, and never calls JavaScript.
#[proc_macro_attribute]
pub fn binding(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let function = parse_macro_input!(item as ItemFn);
    let mut types = function.sig.inputs.iter().filter_map(parameter_type).peekable();
    let takes_scope = types.next_if(|ty| ty.to_token_stream().to_string().contains("Scope")).is_some();
    let types: Vec<&Type> = types.collect();

    let name = &function.sig.ident;
    let js_name = camel_case(name.to_string().trim_start_matches("r#"));
    let arguments: Vec<_> = (0..types.len()).map(|index| format_ident!("argument{index}")).collect();
    let scope = takes_scope.then(|| quote!(scope,));
    let call = quote!(super::#name(#scope #(#arguments),*));

    let conversions = arguments.iter().zip(0usize..).map(|(argument, index)| {
        convert(argument, quote!(frame.argument(scope, #index)), quote!(return error.throw(scope)))
    });
    let fast = match attribute.to_string().as_str() {
        "" => Ok(quote!(None)),
        "fast" => fast_form(&function, &types, &arguments, &call, takes_scope),
        _ => Err(syn::Error::new_spanned(name, "expected #[binding] or #[binding(fast)]")),
    };
    let fast = fast.unwrap_or_else(syn::Error::into_compile_error);

    let visibility = &function.vis;
    // The forms are in a module of their own, which may be compiled apart from the function.
    let inline = function.attrs.iter().all(|it| !it.path().is_ident("inline")).then(|| quote!(#[inline]));
    quote! {
        #inline
        #[allow(clippy::too_many_arguments)]
        #function

        #[allow(unsafe_code, unused_imports, unused_variables, unused_mut, clippy::all, clippy::undocumented_unsafe_blocks)]
        #visibility mod #name {
            use rondo_engine::{Binding, FromJs, IntoJs, v8};

            unsafe extern "C" fn slow(info: *const v8::FunctionCallbackInfo) {
                let frame = unsafe { rondo_engine::Frame::new(info) };
                let mut scope = rondo_engine::CallScope::new(frame.isolate());
                let scope = &mut unsafe { scope.pin() };
                #(#conversions)*
                IntoJs::into_return_value(#call, scope, frame);
            }

            pub const BINDING: Binding = Binding { name: #js_name, slow, fast: #fast };
        }
    }
    .into()
}

fn convert(argument: &syn::Ident, value: Tokens, on_error: Tokens) -> Tokens {
    quote! {
        let mut storage = Default::default();
        let value = #value;
        let #argument = match FromJs::from_js(scope, value, &mut storage) {
            Ok(value) => value,
            Err(error) => #on_error,
        };
    }
}

fn fast_form(
    function: &ItemFn,
    types: &[&Type],
    arguments: &[syn::Ident],
    call: &Tokens,
    takes_scope: bool,
) -> syn::Result<Tokens> {
    let (result, fallible) = match &function.sig.output {
        ReturnType::Default => (None, false),
        ReturnType::Type(_, ty) => result_value(ty).map_or((Some(&**ty), false), |value| (value, true)),
    };
    let (result_type, result_kind, cast) = match result.map(|ty| (ty, unboxed_kind(ty))) {
        None => (quote!(()), quote!(Void), quote!()),
        Some((ty, Some(kind))) => (quote!(#ty), kind, quote!()),
        Some((ty, None)) if matches!(type_name(ty).as_str(), "usize" | "u64" | "i64") => {
            (quote!(f64), quote!(Float64), quote!(as f64))
        }
        Some((ty, None)) => return Err(syn::Error::new_spanned(ty, "a fast binding returns (), bool or a number")),
    };

    let fail = quote!({
        rondo_engine::throw_from_fast_call(options, error);
        return Default::default();
    });
    let (mut parameters, mut kinds, mut conversions) = (Vec::new(), Vec::new(), Vec::new());
    for (ty, argument) in types.iter().zip(arguments) {
        if let Some(kind) = unboxed_kind(ty) {
            parameters.push(quote!(#argument: #ty));
            kinds.push(kind);
        } else {
            parameters.push(quote!(#argument: v8::Local<'s, v8::Value>));
            kinds.push(quote!(V8Value));
            if !type_name(ty).starts_with("Value") {
                conversions.push(convert(argument, quote!(#argument), fail.clone()));
            }
        }
    }
    // V8 opens no handle scope for a fast call.
    let scope = (takes_scope || !conversions.is_empty()).then(|| {
        quote! {
            let address = unsafe { options.isolate_unchecked().as_raw_isolate_ptr() };
            let mut isolate = unsafe { v8::Isolate::from_raw_isolate_ptr_unchecked(address) };
            v8::scope!(_handles, &mut isolate);
            let mut scope = rondo_engine::CallScope::new(address);
            let scope = &mut unsafe { scope.pin() };
        }
    });
    let call = if fallible { quote!(match #call { Ok(value) => value, Err(error) => #fail }) } else { call.clone() };
    // V8 fills in the options before each call that takes them.
    let needs_options = scope.is_some() || fallible;
    parameters.extend(needs_options.then(|| quote!(options: &'s FastApiCallbackOptions<'s>)));
    kinds.extend(needs_options.then(|| quote!(CallbackOptions)));
    Ok(quote!({
        use v8::fast_api::{CFunction, CFunctionInfo, CTypeInfo, FastApiCallbackOptions, Int64Representation, Type};

        unsafe extern "C" fn fast<'s>(
            receiver: v8::Local<'s, v8::Value>,
            #(#parameters,)*
        ) -> #result_type {
            #scope
            #(#conversions)*
            (#call) #cast
        }

        const KINDS: &[CTypeInfo] = &[Type::V8Value.as_info(), #(Type::#kinds.as_info()),*];
        const INFO: &CFunctionInfo =
            &CFunctionInfo::new(Type::#result_kind.as_info(), KINDS, Int64Representation::Number);
        Some(&[CFunction::new(fast as *const _, INFO)])
    }))
}

fn parameter_type(parameter: &FnArg) -> Option<&Type> {
    if let FnArg::Typed(typed) = parameter { Some(&typed.ty) } else { None }
}

fn type_name(ty: &Type) -> String {
    ty.to_token_stream().to_string()
}

/// V8's name for a type that crosses a fast call without a handle.
fn unboxed_kind(ty: &Type) -> Option<Tokens> {
    match type_name(ty).as_str() {
        "bool" => Some(quote!(Bool)),
        "i32" => Some(quote!(Int32)),
        "u32" => Some(quote!(Uint32)),
        "f64" => Some(quote!(Float64)),
        _ => None,
    }
}

/// For `Result<T>`, the `T`, with `None` for `()`.
fn result_value(ty: &Type) -> Option<Option<&Type>> {
    let Type::Path(path) = ty else { return None };
    let segment = path.path.segments.last().filter(|segment| segment.ident == "Result")?;
    let PathArguments::AngleBracketed(generics) = &segment.arguments else { return Some(None) };
    match generics.args.first()? {
        GenericArgument::Type(Type::Tuple(unit)) if unit.elems.is_empty() => Some(None),
        GenericArgument::Type(value) => Some(Some(value)),
        _ => None,
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.filter(|word| !word.is_empty()).fold(first, |all, word| all + &word[..1].to_uppercase() + &word[1..])
}
