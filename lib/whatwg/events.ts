export { CustomEvent, Event, type EventInit } from './events/event.ts';
export { defineEventHandler, dispatchTrusted, EventTarget, kListenersChanged, listenersOf } from './events/target.ts';
