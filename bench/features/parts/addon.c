// It needs no headers: every Node-API handle is a pointer, and every status an int.
#include <stddef.h>
#include <stdlib.h>

typedef void *P;
#define AUTO ((size_t)-1)
int napi_get_cb_info(P, P, size_t *, P *, P *, P *), napi_create_function(P, const char *, size_t, P, P, P *),
    napi_set_named_property(P, P, const char *, P), napi_get_named_property(P, P, const char *, P *),
    napi_create_double(P, double, P *), napi_get_value_double(P, P, double *), napi_create_object(P, P *),
    napi_get_value_string_utf8(P, P, char *, size_t, size_t *), napi_create_string_utf8(P, const char *, size_t, P *),
    napi_call_function(P, P, P, size_t, P *, P *), napi_get_buffer_info(P, P, P *, size_t *),
    napi_wrap(P, P, P, P, P, P *), napi_unwrap(P, P, P *), napi_create_promise(P, P *, P *),
    napi_resolve_deferred(P, P, P), napi_create_async_work(P, P, P, P, P, P, P *), napi_queue_async_work(P, P),
    napi_delete_async_work(P, P);

#define FUNCTION(name) static P name##_body(P env, P self, P *args); \
  static P name(P env, P info) { size_t count = 2; P self, args[2]; \
    napi_get_cb_info(env, info, &count, args, &self, 0); return name##_body(env, self, args); } \
  static P name##_body(P env, P self, P *args)

static P number(P env, double value) { P made; napi_create_double(env, value, &made); return made; }
static double value_of(P env, P number) { double value; napi_get_value_double(env, number, &value); return value; }

FUNCTION(add) { return number(env, value_of(env, args[0]) + value_of(env, args[1])); }

FUNCTION(copyText) {
  char room[64]; size_t length; P made;
  napi_get_value_string_utf8(env, args[0], room, sizeof room, &length);
  napi_create_string_utf8(env, room, length, &made);
  return made;
}

FUNCTION(swap) {
  P made, x, y;
  napi_get_named_property(env, args[0], "x", &x);
  napi_get_named_property(env, args[0], "y", &y);
  napi_create_object(env, &made);
  napi_set_named_property(env, made, "x", y);
  napi_set_named_property(env, made, "y", x);
  return made;
}

FUNCTION(callBack) { P result; napi_call_function(env, self, args[0], 1, args + 1, &result); return result; }

FUNCTION(lastByte) {
  unsigned char *bytes; size_t length;
  napi_get_buffer_info(env, args[0], (P *)&bytes, &length);
  return number(env, bytes[length - 1]);
}

static void release(P env, P data, P hint) { free(data); }
FUNCTION(wrap) {
  double *value = malloc(sizeof *value);
  *value = value_of(env, args[1]);
  napi_wrap(env, args[0], value, release, 0, 0);
  return args[0];
}
FUNCTION(unwrap) { double *value; napi_unwrap(env, args[0], (P *)&value); return number(env, *value); }

typedef struct { P work, deferred; double value; } Job;
static void execute(P env, Job *job) { job->value *= 2; }
static void complete(P env, int status, Job *job) {
  napi_resolve_deferred(env, job->deferred, number(env, job->value));
  napi_delete_async_work(env, job->work);
  free(job);
}
FUNCTION(doubleLater) {
  Job *job = malloc(sizeof *job); P promise, name;
  job->value = value_of(env, args[0]);
  napi_create_promise(env, &job->deferred, &promise);
  napi_create_string_utf8(env, "job", AUTO, &name);
  napi_create_async_work(env, 0, name, execute, complete, job, &job->work);
  napi_queue_async_work(env, job->work);
  return promise;
}

#define EXPORT(name) napi_create_function(env, #name, AUTO, name, 0, &made); napi_set_named_property(env, exports, #name, made);
P napi_register_module_v1(P env, P exports) {
  P made;
  EXPORT(add) EXPORT(copyText) EXPORT(swap) EXPORT(callBack) EXPORT(lastByte) EXPORT(wrap) EXPORT(unwrap) EXPORT(doubleLater)
  return exports;
}
