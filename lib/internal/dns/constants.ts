// The hints of `dns.lookup`, and the codes of failed queries.

export const V4MAPPED = 8;
export const ALL = 16;
export const ADDRCONFIG = 32;

const FAILURES = `NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP CONNREFUSED TIMEOUT
  EOF FILE NOMEM DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS NOTINITIALIZED LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED`;

/** `NODATA` is `'ENODATA'`, and so on. */
export const errorCodes: Record<string, string> = Object.fromEntries(
  FAILURES.split(/\s+/).map((name) => [name, name === 'EOF' ? name : `E${name}`]),
);
