//! A value apart from any isolate, with the memory and ports that travel with it.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use rondo_engine::plain::with_still;
use rondo_engine::{BufferMemory, Error, FromJs, Hook, Result, Scope, Value, binding};
use v8::{Local, ValueDeserializerHelper, ValueSerializerHelper};

use super::{plain, plain_reader};
use crate::worker::{Port, attach_port, detach_port};

static REFUSE: Hook = Hook::new();
static DESCRIBE: Hook = Hook::new();
static DETACH: Hook = Hook::new();
static ADOPT: Hook = Hook::new();
static REVIVE: Hook = Hook::new();

thread_local! {
    /// The key that marks the prototypes of the library's classes.
    static CLONING_KEY: OnceCell<v8::Global<v8::Symbol>> = const { OnceCell::new() };
    static IS_ANY_MARKED: Cell<bool> = const { Cell::new(false) };
}

/// What V8 leaves out of the bytes and names by position.
#[derive(Clone, Default)]
struct Shared {
    memory: Vec<BufferMemory>,
    modules: Vec<Arc<Mutex<v8::CompiledWasmModule>>>,
}

#[derive(Default)]
pub struct Message {
    bytes: Vec<u8>,
    is_plain: bool,
    shared: Shared,
    buffers: Vec<BufferMemory>,
    pub ports: Vec<Port>,
    /// How to revive each transferred object of the library.
    recipes: Option<Box<Message>>,
}

/// A value, and its transfer list as the library has sorted and checked it.
pub struct Outgoing<'s> {
    pub value: Value<'s>,
    pub objects: Option<Local<'s, v8::Array>>,
    pub buffers: Option<Vec<Value<'s>>>,
}

impl Message {
    pub fn pack<'s>(scope: &mut Scope<'s, '_>, Outgoing { value, objects, buffers }: Outgoing<'s>) -> Result<Self> {
        if objects.is_none()
            && buffers.is_none()
            && let Some(bytes) = with_still([value], plain::write)
        {
            return Ok(Self { bytes, is_plain: true, ..Self::default() });
        }
        let buffers = buffers.unwrap_or_default().into_iter();
        let buffers: Vec<Local<v8::ArrayBuffer>> = buffers.filter_map(|buffer| buffer.try_cast().ok()).collect();
        let shared = Rc::<RefCell<Shared>>::default();
        let key = CLONING_KEY.with(|key| key.get().map(|key| Local::new(scope, key)));
        let writer = v8::ValueSerializer::new(scope, Box::new(Packer { key, objects, shared: shared.clone() }));
        (0..).zip(&buffers).for_each(|(index, buffer)| writer.transfer_array_buffer(index, *buffer));
        writer.write_header();
        writer.write_value(scope.get_current_context(), value).ok_or(Error::Thrown)?;

        let mut message = Self { bytes: writer.release(), shared: shared.take(), ..Self::default() };
        if let Some(objects) = objects {
            let parts = DETACH.call(scope, (objects,))?;
            let Ok([ports, value, objects, buffers]) = <[_; 4]>::try_from(convert::<Vec<Value>>(scope, parts)?) else {
                return Err(Error::wrong_type("a list of four parts"));
            };
            message.ports = convert::<Vec<i32>>(scope, ports)?.into_iter().map(|id| detach_port(id as u32)).collect();
            let recipes = Outgoing { value, objects: convert(scope, objects)?, buffers: convert(scope, buffers)? };
            message.recipes = Some(Box::new(Self::pack(scope, recipes)?));
        }
        for buffer in buffers {
            // A getter may have detached it meanwhile; it then arrives empty.
            let store =
                if buffer.is_detachable() { buffer } else { v8::ArrayBuffer::new(scope, 0) }.get_backing_store();
            buffer.detach(None).ok_or(Error::Thrown)?;
            message.buffers.push(BufferMemory(store));
        }
        Ok(message)
    }

    /// In the main context.
    pub fn unpack<'s>(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let plain = self.is_plain.then(|| plain_reader::read(scope, &self.bytes)).flatten();
        plain.map_or_else(|| self.unpack_in_any_context(scope), Ok)
    }

    pub fn unpack_in_any_context<'s>(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let objects = match self.recipes {
            Some(recipes) => {
                let recipes = recipes.unpack_in_any_context(scope)?;
                Some(ADOPT.call(scope, (self.ports.into_iter().map(attach_port).collect::<Vec<_>>(), recipes))?)
            }
            None => None,
        };
        let context = scope.get_current_context();
        let reader =
            v8::ValueDeserializer::new(scope, Box::new(Unpacker { objects, shared: self.shared }), &self.bytes);
        for (index, memory) in (0..).zip(&self.buffers) {
            reader.transfer_array_buffer(index, v8::ArrayBuffer::with_backing_store(scope, &memory.0));
        }
        reader.read_header(context).ok_or(Error::Thrown)?;
        reader.read_value(context).ok_or(Error::Thrown)
    }

    /// A copy for another receiver. What is transferred has only one.
    pub fn duplicate(&self) -> Self {
        Self { bytes: self.bytes.clone(), is_plain: self.is_plain, shared: self.shared.clone(), ..Self::default() }
    }
}

fn convert<'s, T: for<'a> FromJs<'s, 'a, Storage = ()>>(scope: &mut Scope<'s, '_>, value: Value<'s>) -> Result<T> {
    T::from_js(scope, value, &mut ())
}

fn uncloneable_mark<'s>(scope: &Scope<'s, '_>) -> Local<'s, v8::Private> {
    v8::Private::for_api(scope, v8::String::new(scope, "rondo:uncloneable"))
}

fn is_marked(scope: &Scope, object: Local<v8::Object>) -> bool {
    IS_ANY_MARKED.get() && object.has_private(scope, uncloneable_mark(scope)) == Some(true)
}

struct Packer<'p> {
    key: Option<Local<'p, v8::Symbol>>,
    objects: Option<Local<'p, v8::Array>>,
    shared: Rc<RefCell<Shared>>,
}

impl v8::ValueSerializerImpl for Packer<'_> {
    fn throw_data_clone_error<'s>(&self, scope: &mut Scope<'s, '_>, message: Local<'s, v8::String>) {
        let _ = REFUSE.call(scope, (message,));
    }

    fn has_custom_host_object(&self, _: &v8::Isolate) -> bool {
        true
    }

    fn is_host_object<'s>(&self, scope: &mut Scope<'s, '_>, object: Local<'s, v8::Object>) -> Option<bool> {
        Some(is_marked(scope, object) || object.has(scope, self.key?.into())?)
    }

    fn write_host_object<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        object: Local<'s, v8::Object>,
        writer: &dyn ValueSerializerHelper,
    ) -> Option<bool> {
        let objects = self.objects.map(|objects| Local::new(scope, objects));
        let recipe = DESCRIBE.call(scope, (object, objects, is_marked(scope, object))).ok()?;
        writer.write_value(scope.get_current_context(), recipe)
    }

    fn get_shared_array_buffer_id<'s>(
        &self,
        _: &mut Scope<'s, '_>,
        buffer: Local<'s, v8::SharedArrayBuffer>,
    ) -> Option<u32> {
        let memory = &mut self.shared.borrow_mut().memory;
        memory.push(BufferMemory(buffer.get_backing_store()));
        Some(memory.len() as u32 - 1)
    }

    fn get_wasm_module_transfer_id(&self, _: &mut Scope, module: Local<v8::WasmModuleObject>) -> Option<u32> {
        let modules = &mut self.shared.borrow_mut().modules;
        modules.push(Arc::new(Mutex::new(module.get_compiled_module())));
        Some(modules.len() as u32 - 1)
    }
}

struct Unpacker<'u> {
    objects: Option<Value<'u>>,
    shared: Shared,
}

impl v8::ValueDeserializerImpl for Unpacker<'_> {
    fn read_host_object<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        reader: &dyn ValueDeserializerHelper,
    ) -> Option<Local<'s, v8::Object>> {
        let recipe = reader.read_value(scope.get_current_context())?;
        let objects = self.objects.map(|objects| Local::new(scope, objects));
        v8::allow_javascript_execution_scope!(let scope, scope);
        REVIVE.call(scope, (recipe, objects)).ok()?.to_object(scope)
    }

    fn get_shared_array_buffer_from_id<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        id: u32,
    ) -> Option<Local<'s, v8::SharedArrayBuffer>> {
        Some(v8::SharedArrayBuffer::with_backing_store(scope, &self.shared.memory.get(id as usize)?.0))
    }

    fn get_wasm_module_from_id<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        id: u32,
    ) -> Option<Local<'s, v8::WasmModuleObject>> {
        v8::WasmModuleObject::from_compiled_module(scope, &*self.shared.modules.get(id as usize)?.lock().ok()?)
    }
}

#[binding]
pub fn connect_cloning(
    scope: &mut Scope,
    key: Local<v8::Symbol>,
    refuse: Local<v8::Function>,
    describe: Local<v8::Function>,
    detach: Local<v8::Function>,
    adopt: Local<v8::Function>,
    revive: Local<v8::Function>,
) {
    let _ = CLONING_KEY.with(|slot| slot.set(v8::Global::new(scope, key)));
    for (hook, function) in
        [(&REFUSE, refuse), (&DESCRIBE, describe), (&DETACH, detach), (&ADOPT, adopt), (&REVIVE, revive)]
    {
        hook.set(scope, function);
    }
}

#[binding]
pub fn structured_clone<'s>(
    scope: &mut Scope<'s, '_>,
    value: Value<'s>,
    objects: Option<Local<'s, v8::Array>>,
    buffers: Option<Vec<Value<'s>>>,
) -> Result<Value<'s>> {
    Message::pack(scope, Outgoing { value, objects, buffers })?.unpack(scope)
}

#[binding]
pub fn mark_uncloneable(scope: &mut Scope, object: Local<v8::Object>) {
    IS_ANY_MARKED.set(true);
    object.set_private(scope, uncloneable_mark(scope), v8::undefined(scope).into());
}

#[binding]
pub fn is_detachable(buffer: Local<v8::ArrayBuffer>) -> bool {
    buffer.is_detachable()
}
