//! Functions and classes that an addon implements, and its calls of JavaScript's.

use std::cell::Cell;

use rondo_engine::{Frame, Scope, Value, call_from_native, is_function, v8};

use crate::abi::{Data, Handle, Items, Out, Outcome, Require, Status, expect};
use crate::env::Env;
use crate::objects::Property;
use crate::references::{Finalizer, track};
use crate::strings::utf8;

/// `napi_callback_info`.
pub struct Call<'s> {
    info: &'s v8::FunctionCallbackInfo,
    frame: Frame,
    data: Data,
}

pub type Callback = for<'s> extern "C" fn(&Env, &Call<'s>) -> Handle<'s>;

/// What stands behind one function.
struct Target {
    env: &'static Env,
    callback: Callback,
    data: Data,
}

/// V8 calls it with a handle scope open. Written raw, as the crate's wrapper makes a scope that is not needed.
unsafe extern "C" fn invoke(info: *const v8::FunctionCallbackInfo) {
    // SAFETY: V8 passes the call under way.
    let (frame, info) = unsafe { (Frame::new(info), &*info) };
    // SAFETY: `carry` made the data, and frees the target only once the data is collected.
    let Target { env, callback, data } = unsafe {
        let ask = || v8::Local::<v8::External>::cast_unchecked(arguments_of(info).data()).value();
        &*frame.external_data().unwrap_or_else(ask).cast()
    };
    if let Ok(Some(value)) = env.call_addon(|| callback(env, &Call { info, frame, data: *data })) {
        frame.give(value);
    }
}

fn arguments_of(info: &v8::FunctionCallbackInfo) -> v8::FunctionCallbackArguments<'_> {
    v8::FunctionCallbackArguments::from_function_callback_info(info)
}

fn carry<'s>(env: &'static Env, scope: &mut Scope<'s, '_>, callback: Callback, data: Data) -> Value<'s> {
    extern "C" fn free(_: &Env, target: Data, _: Data) {
        // SAFETY: this is the box made below, and a finalizer runs once.
        drop(unsafe { Box::from_raw(target.cast::<Target>()) });
    }
    let target = Box::into_raw(Box::new(Target { env, callback, data })).cast();
    let carrier = v8::External::new(scope, target).into();
    track(scope, carrier, Finalizer { env, callback: Some(free), data: target, hint: data });
    carrier
}

pub fn function_of<'s>(
    env: &'static Env,
    scope: &mut Scope<'s, '_>,
    callback: Callback,
    data: Data,
    class: Option<v8::Local<'s, v8::Signature>>,
) -> Outcome<v8::Local<'s, v8::Function>> {
    let carrier = carry(env, scope, callback, data);
    match class {
        Some(class) => {
            v8::FunctionTemplate::builder_raw(invoke).data(carrier).signature(class).build(scope).get_function(scope)
        }
        None => v8::Function::builder_raw(invoke).data(carrier).build(scope),
    }
    .made()
}

pub fn call<'s>(
    env: &Env,
    scope: &Scope<'s, '_>,
    receiver: Handle<'s>,
    function: Handle<'s>,
    arguments: &[Value<'s>],
    result: Out<Handle<'s>>,
) -> Outcome {
    #[expect(improper_ctypes, reason = "a `Handle` is a pointer or null")]
    unsafe extern "C" {
        /// The crate's way has V8 look up the isolate and the context.
        #[link_name = "_ZN2v88Function4CallEPNS_7IsolateENS_5LocalINS_7ContextEEENS3_INS_5ValueEEEiPS7_"]
        fn call_function<'s>(
            function: Value,
            isolate: v8::UnsafeRawIsolatePtr,
            context: v8::Local<v8::Context>,
            receiver: Value,
            count: i32,
            arguments: *const Value,
        ) -> Handle<'s>;
    }
    let function = function.filter(|&function| is_function(function)).given()?;
    let (receiver, count) = (receiver.given()?, i32::try_from(arguments.len()).ok().given()?);
    // SAFETY: the handles are live, and V8 returns one of the open scope, or null. An addon's exception waits in `env`.
    let value = unsafe {
        if env.is_called_by_script.get() {
            call_from_native(scope, function, receiver, arguments)
        } else {
            call_function(function, scope.as_raw_isolate_ptr(), env.context, receiver, count, arguments.as_ptr())
        }
    };
    value.made().map(|value| result.offer(Some(value)))
}

api! {
    js fn napi_create_function(env, scope, name: Items<u8>, length: usize, callback: Option<Callback>, data: Data, result: Out<Handle<'s>>) {
        let function = function_of(env, scope, callback.given()?, data, None)?;
        if !name.is_null() {
            function.set_name(utf8(scope, name, length)?);
        }
        result.give(function)
    }

    js fn napi_define_class(env, scope, name: Items<u8>, length: usize, construct: Option<Callback>, data: Data, count: usize, properties: Items<Property<'s>>, result: Out<Handle<'s>>) {
        let carrier = carry(env, scope, construct.given()?, data);
        let template = v8::FunctionTemplate::builder_raw(invoke).data(carrier).build(scope);
        template.set_class_name(utf8(scope, name, length)?);
        let (class, instances) = (template.get_function(scope).made()?, v8::Signature::new(scope, template));
        let prototype = expect(class.get(scope, v8::String::new(scope, "prototype").made()?.into()), Status::GenericFailure)?;
        for property in properties.take(count)? {
            match property.is_static() {
                true => property.define(env, scope, class.into(), None)?,
                false => property.define(env, scope, prototype, Some(instances))?,
            }
        }
        result.give(class)
    }

    plain fn napi_get_cb_info(_, scope, call: Option<&Call<'s>>, count: Option<&Cell<usize>>, values: Out<Handle<'s>>, receiver: Out<Handle<'s>>, data: Out<Data>) {
        let call = call.given()?;
        if values.is_wanted() {
            // It is `undefined` beyond the last argument, as Node-API wants.
            (0..count.given()?.get()).for_each(|index| values.offer_at(index, Some(call.frame.argument(scope, index))));
        }
        count.inspect(|count| count.set(call.frame.argument_count()));
        receiver.offer(Some(call.frame.receiver(scope)));
        data.offer(call.data);
        Ok(())
    }

    plain fn napi_get_new_target(_, _, call: Option<&Call<'s>>, result: Out<Handle<'s>>) {
        result.set(Some(arguments_of(call.given()?.info).new_target()).filter(|target| !target.is_undefined()))
    }

    js fn napi_call_function(env, scope, receiver: Handle<'s>, function: Handle<'s>, count: usize, arguments: Items<Value<'s>>, result: Out<Handle<'s>>) {
        call(env, scope, receiver, function, arguments.take(count)?, result)
    }

    js fn napi_new_instance(_, scope, class: Handle<'s>, count: usize, arguments: Items<Value<'s>>, result: Out<Handle<'s>>) {
        result.give(expect::<v8::Function>(class, Status::InvalidArg)?.new_instance(scope, arguments.take(count)?).made()?)
    }
}
