//! How native functions are grouped and handed to JavaScript.

use crate::{Error, Result, Scope};

/// A native function. Made by [`binding`](crate::binding), never by hand.
pub struct Binding {
    pub name: &'static str,
    pub slow: v8::FunctionCallback,
    pub fast: Option<&'static [v8::fast_api::CFunction]>,
}

// SAFETY: the pointers in a `CFunction` lead to code and to constants.
unsafe impl Sync for Binding {}

/// The functions that `import * as native from 'binding:NAME'` gives.
#[derive(Clone, Copy)]
pub struct Subsystem {
    pub name: &'static str,
    pub bindings: &'static [Binding],
}

/// Makes a [`Subsystem`]: `subsystem!("fs", [open, directory::read])`.
#[macro_export]
macro_rules! subsystem {
    ($name:literal, [$($($segment:ident)::+),* $(,)?]) => {
        $crate::Subsystem { name: $name, bindings: &[$($($segment)::+::BINDING),*] }
    };
}

impl Subsystem {
    pub(crate) fn instantiate<'s>(&self, scope: &mut Scope<'s, '_>) -> Result<v8::Local<'s, v8::Object>> {
        let object = v8::Object::new(scope);
        for binding in self.bindings {
            let builder =
                v8::FunctionTemplate::builder_raw(binding.slow).constructor_behavior(v8::ConstructorBehavior::Throw);
            let template = match binding.fast {
                Some(forms) => builder.build_fast(scope, forms),
                None => builder.build(scope),
            };
            let function = template.get_function(scope).ok_or(Error::Thrown)?;
            let name = v8::String::new_from_utf8(scope, binding.name.as_bytes(), v8::NewStringType::Internalized);
            object.create_data_property(scope, name.ok_or(Error::Thrown)?.into(), function.into());
        }
        Ok(object)
    }
}
