//! The writers and readers behind `v8.Serializer` and `v8.Deserializer`.

use std::cell::RefCell;
use std::rc::Rc;

use rondo_engine::{Error, ErrorClass, IntoJs, PinnedBytes, Result, Scope, Value, binding};
use v8::{Local, ValueDeserializerHelper, ValueSerializerHelper};

use crate::owned::Owned;

/// The JavaScript object whose methods V8 calls back. It is held only during a call, so that it can be collected.
#[derive(Clone, Default)]
struct Owner(Rc<RefCell<Option<v8::Global<v8::Object>>>>);

impl Owner {
    fn lend<'s, T>(
        &self,
        scope: &mut Scope<'s, '_>,
        owner: Local<v8::Object>,
        body: impl FnOnce(Local<'s, v8::Context>) -> Option<T>,
    ) -> Result<T> {
        let outer = self.0.replace(Some(v8::Global::new(scope, owner)));
        let outcome = body(scope.get_current_context());
        self.0.replace(outer);
        outcome.ok_or(Error::Thrown)
    }

    fn call<'s>(&self, scope: &mut Scope<'s, '_>, name: &str, arguments: &[Value]) -> Option<Value<'s>> {
        let owner = Local::new(scope, self.0.borrow().as_ref()?);
        let key = name.into_js(scope).ok()?;
        match owner.get(scope, key)?.try_cast::<v8::Function>() {
            Ok(method) => method.call(scope, owner.into(), arguments),
            Err(_) => fail(scope, ErrorClass::Error, format!("{name} is not a function")),
        }
    }
}

fn fail<T>(scope: &mut Scope, class: ErrorClass, message: String) -> Option<T> {
    Error::plain(class, message).throw(scope);
    None
}

impl v8::ValueSerializerImpl for Owner {
    fn throw_data_clone_error<'s>(&self, scope: &mut Scope<'s, '_>, message: Local<'s, v8::String>) {
        if let Some(error) = self.call(scope, "_getDataCloneError", &[message.into()]) {
            scope.throw_exception(error);
        }
    }

    fn write_host_object<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        object: Local<'s, v8::Object>,
        _: &dyn ValueSerializerHelper,
    ) -> Option<bool> {
        self.call(scope, "_writeHostObject", &[object.into()]).map(|_| true)
    }

    /// After `None` the crate throws an error of its own, so the library's method gives no id instead of throwing.
    fn get_shared_array_buffer_id<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        buffer: Local<'s, v8::SharedArrayBuffer>,
    ) -> Option<u32> {
        v8::tc_scope!(scope, scope);
        Some(self.call(scope, "_getSharedArrayBufferId", &[buffer.into()])?.try_cast::<v8::Uint32>().ok()?.value())
    }

    fn get_wasm_module_transfer_id(&self, scope: &mut Scope, _: Local<v8::WasmModuleObject>) -> Option<u32> {
        fail(scope, ErrorClass::Error, "#<Module> could not be cloned.".into())
    }
}

impl v8::ValueDeserializerImpl for Owner {
    fn read_host_object<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        _: &dyn ValueDeserializerHelper,
    ) -> Option<Local<'s, v8::Object>> {
        v8::allow_javascript_execution_scope!(let scope, scope);
        let object = self.call(scope, "_readHostObject", &[])?.try_cast().ok();
        object.or_else(|| fail(scope, ErrorClass::TypeError, "readHostObject must return an object".into()))
    }

    fn get_shared_array_buffer_from_id<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        id: u32,
    ) -> Option<Local<'s, v8::SharedArrayBuffer>> {
        v8::allow_javascript_execution_scope!(let scope, scope);
        let id = id.into_js(scope).ok()?;
        let buffer = self.call(scope, "_getSharedArrayBuffer", &[id])?.try_cast().ok();
        buffer.or_else(|| fail(scope, ErrorClass::Error, "Unable to deserialize cloned data.".into()))
    }

    fn get_wasm_module_from_id<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        _: u32,
    ) -> Option<Local<'s, v8::WasmModuleObject>> {
        v8::allow_javascript_execution_scope!(let scope, scope);
        fail(scope, ErrorClass::Error, "Unable to deserialize cloned data.".into())
    }
}

/// V8's side is freed as soon as it is finished with, since it keeps every object that it has seen alive.
pub struct Session<T> {
    owner: Owner,
    engine: RefCell<Option<Rc<T>>>,
}

impl<T> Session<T> {
    fn open(make: impl FnOnce(Box<Owner>) -> T) -> Owned<Self> {
        let owner = Owner::default();
        Owned::new(Self { engine: RefCell::new(Some(Rc::new(make(Box::new(owner.clone()))))), owner })
    }

    fn engine(&self) -> Result<Rc<T>> {
        self.engine.borrow().clone().ok_or_else(|| Error::plain(ErrorClass::Error, "The buffer has been released"))
    }
}

type Writer = Owned<Session<v8::ValueSerializer<'static>>>;
/// The reader points into the bytes, and is dropped first.
type Reader = Owned<Session<(v8::ValueDeserializer<'static>, PinnedBytes)>>;

#[binding]
pub fn create_writer(scope: &mut Scope) -> Writer {
    Session::open(|owner| v8::ValueSerializer::new(scope, owner))
}

#[binding]
pub fn write_header(writer: Writer) -> Result {
    writer.engine().map(|engine| engine.write_header())
}

#[binding]
pub fn write_value(
    scope: &mut Scope,
    writer: Writer,
    owner: Local<v8::Object>,
    value: Value,
    views_are_hosts: bool,
) -> Result<bool> {
    let engine = writer.engine()?;
    engine.set_treat_array_buffer_views_as_host_objects(views_are_hosts);
    writer.owner.lend(scope, owner, |context| engine.write_value(context, value))
}

#[binding]
pub fn write_uint32(writer: Writer, value: u32) -> Result {
    writer.engine().map(|engine| engine.write_uint32(value))
}

#[binding]
pub fn write_uint64(writer: Writer, high: u32, low: u32) -> Result {
    writer.engine().map(|engine| engine.write_uint64(u64::from(high) << 32 | u64::from(low)))
}

#[binding]
pub fn write_double(writer: Writer, value: f64) -> Result {
    writer.engine().map(|engine| engine.write_double(value))
}

#[binding]
pub fn write_raw_bytes(writer: Writer, bytes: &[u8]) -> Result {
    writer.engine().map(|engine| engine.write_raw_bytes(bytes))
}

#[binding]
pub fn transfer_buffer(writer: Writer, id: u32, buffer: Local<v8::ArrayBuffer>) -> Result {
    writer.engine().map(|engine| engine.transfer_array_buffer(id, buffer))
}

#[binding]
pub fn finish_writing(writer: Writer) -> Result<Vec<u8>> {
    let is_in_use = writer.owner.0.borrow().is_some();
    let engine = if is_in_use { None } else { writer.engine.take() };
    engine.map(|engine| engine.release()).ok_or_else(|| Error::plain(ErrorClass::Error, "A value is being written"))
}

#[binding]
pub fn create_reader(scope: &mut Scope, bytes: PinnedBytes) -> Reader {
    Session::open(|owner| (v8::ValueDeserializer::new(scope, owner, &bytes), bytes))
}

#[binding]
pub fn read_header(scope: &mut Scope, reader: Reader) -> Result<bool> {
    reader.engine()?.0.read_header(scope.get_current_context()).ok_or(Error::Thrown)
}

#[binding]
pub fn read_value<'s>(scope: &mut Scope<'s, '_>, reader: Reader, owner: Local<v8::Object>) -> Result<Value<'s>> {
    let engine = reader.engine()?;
    reader.owner.lend(scope, owner, |context| engine.0.read_value(context))
}

fn read<T: Default>(
    reader: &Reader,
    name: &str,
    read: fn(&v8::ValueDeserializer<'static>, &mut T) -> bool,
) -> Result<T> {
    let mut value = T::default();
    read(&reader.engine()?.0, &mut value).then_some(value).ok_or_else(|| failed(name))
}

fn failed(name: &str) -> Error {
    Error::plain(ErrorClass::Error, format!("{name}() failed"))
}

#[binding]
pub fn read_uint32(reader: Reader) -> Result<u32> {
    read(&reader, "ReadUint32", ValueDeserializerHelper::read_uint32)
}

#[binding]
pub fn read_uint64(reader: Reader) -> Result<(u32, u32)> {
    read(&reader, "ReadUint64", ValueDeserializerHelper::read_uint64).map(|value| ((value >> 32) as u32, value as u32))
}

#[binding]
pub fn read_double(reader: Reader) -> Result<f64> {
    read(&reader, "ReadDouble", ValueDeserializerHelper::read_double)
}

/// Passes over `length` bytes, and returns where they start.
#[binding]
pub fn read_raw_bytes(reader: Reader, length: usize) -> Result<usize> {
    let engine = reader.engine()?;
    let bytes = engine.0.read_raw_bytes(length).ok_or_else(|| failed("ReadRawBytes"))?;
    Ok(bytes.as_ptr().addr() - engine.1.as_ptr().addr())
}

#[binding]
pub fn receive_buffer(reader: Reader, id: u32, buffer: Local<v8::ArrayBuffer>) -> Result {
    reader.engine().map(|engine| engine.0.transfer_array_buffer(id, buffer))
}

#[binding]
pub fn wire_format_version(reader: Reader) -> Result<u32> {
    reader.engine().map(|engine| engine.0.get_wire_format_version())
}

#[binding]
pub fn finish_reading(reader: Reader) {
    reader.engine.take();
}
