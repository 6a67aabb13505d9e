// The kinds of DNS record, and the objects that scripts get for them.

import type { RawRecord } from 'binding:dns';

interface Kind {
  number: number;
  /** What follows `resolve` in its method's name. */
  suffix: string;
  /** As its own method gives it. */
  shape(record: RawRecord): unknown;
  /** As `resolveAny` gives it, if that differs. */
  shapeAmongAny?(record: RawRecord): object;
}

const firstText = ([, , texts]: RawRecord) => texts[0];
const withTtl = ([, ttl, [address]]: RawRecord) => ({ address, ttl });
const asValue = ([, , [value]]: RawRecord) => ({ value });

function startOfAuthority([, , [nsname, hostmaster], [serial, refresh, retry, expire, minttl]]: RawRecord): object {
  return { nsname, hostmaster, serial, refresh, retry, expire, minttl };
}

function namingAuthority([, , [flags, service, regexp, replacement], [order, preference]]: RawRecord): object {
  return { flags, service, regexp, replacement, order, preference };
}

/** In the order in which `resolveAny` lists them. */
export const KINDS: Record<string, Kind> = {
  A: { number: 1, suffix: '4', shape: firstText, shapeAmongAny: withTtl },
  CNAME: { number: 5, suffix: 'Cname', shape: firstText, shapeAmongAny: asValue },
  AAAA: { number: 28, suffix: '6', shape: firstText, shapeAmongAny: withTtl },
  MX: { number: 15, suffix: 'Mx', shape: ([, , [exchange], [priority]]) => ({ exchange, priority, type: 'MX' }) },
  NS: { number: 2, suffix: 'Ns', shape: firstText, shapeAmongAny: asValue },
  TXT: { number: 16, suffix: 'Txt', shape: ([, , texts]) => texts, shapeAmongAny: ([, , entries]) => ({ entries }) },
  SRV: {
    number: 33,
    suffix: 'Srv',
    shape: ([, , [name], [priority, weight, port]]) => ({ name, port, priority, weight, type: 'SRV' }),
  },
  NAPTR: { number: 35, suffix: 'Naptr', shape: namingAuthority },
  PTR: { number: 12, suffix: 'Ptr', shape: firstText, shapeAmongAny: asValue },
  SOA: { number: 6, suffix: 'Soa', shape: startOfAuthority },
  TLSA: {
    number: 52,
    suffix: 'Tlsa',
    shape: ([, , , [certUsage, selector, match], data]) => ({ certUsage, selector, match, data }),
  },
  CAA: {
    number: 257,
    suffix: 'Caa',
    shape: ([, , [tag, value], [critical]]) => ({ critical, [tag!]: value, type: 'CAA' }),
  },
  ANY: { number: 255, suffix: 'Any', shape: firstText },
};

/** The answers to a question for `type`, which are empty if the records are all of other kinds. */
export function shapeAnswers(type: string, records: RawRecord[], wantsTtl: boolean): unknown[] {
  const recordsOf = ({ number }: Kind) => records.filter(([kind]) => kind === number);
  const wanted = KINDS[type]!;
  if (type !== 'ANY')
    return recordsOf(wanted).map(wantsTtl && wanted.shapeAmongAny === withTtl ? withTtl : wanted.shape);
  return Object.entries(KINDS).flatMap(([name, kind]) =>
    recordsOf(kind).map((record) => ({ ...((kind.shapeAmongAny ?? kind.shape)(record) as object), type: name })),
  );
}
