'use strict';
const assert = require('node:assert/strict');
const { BlockList, isIP, SocketAddress } = require('node:net');
const { test } = require('node:test');

test('isIP accepts only plain spellings', () => {
  const versions = {
    '1.2.3.4': 4,
    '::': 6,
    '::ffff:1.2.3.4': 6,
    'fe80::1%eth0': 6,
    '01.2.3.4': 0,
    '1.2.3': 0,
    '::1%': 0,
  };
  for (const [text, version] of Object.entries(versions)) assert.equal(isIP(text), version, text);
});

test('a rule for IPv4 also stops its spelling as IPv6', () => {
  const list = new BlockList();
  list.addAddress('1.1.1.1');
  list.addSubnet('10.9.9.9', 8);
  list.addRange('2.0.0.5', '2.0.1.5');
  for (const address of ['1.1.1.1', '10.255.0.1', '2.0.0.5', '2.0.1.5']) {
    assert.ok(list.check(address) && list.check(`::ffff:${address}`, 'ipv6'), address);
  }
  for (const address of ['1.1.1.2', '11.0.0.0', '2.0.0.4', '2.0.1.6', 'text']) assert.ok(!list.check(address), address);
  const families = ['IPv4', 'IPv6', 'other'];
  assert.deepEqual(
    families.map((family) => list.check('1.1.1.1', family)),
    [true, false, false],
  );
  assert.deepEqual(
    families.map((family) => list.check('::ffff:1.1.1.1', family)),
    [false, true, false],
  );
});

test('rules survive JSON, however it was saved, and can be removed', () => {
  const list = new BlockList();
  list.addCIDRs(['fc00::/7', '0.0.0.0/0']);
  list.addRange('::1', '::5', 'ipv6');
  const copy = new BlockList();
  copy.fromJSON(`\uFEFF${JSON.stringify(list, null, 1).replaceAll('\n', '\r\n').toUpperCase()}\r\n`);
  assert.deepEqual(copy.rules.toSorted(), list.rules.toSorted());
  copy.removeCIDR('0.0.0.0/0');
  assert.deepEqual([copy.size, copy.check('8.8.8.8'), copy.check('fd00::1', 'ipv6')], [2, false, true]);
  assert.throws(() => list.addRange('1.1.1.2', '1.1.1.1'), { code: 'ERR_INVALID_ARG_VALUE' });
});

test('a clone shares its rules', () => {
  const list = new BlockList();
  structuredClone(list).addAddress('1.2.3.4');
  assert.ok(list.check('1.2.3.4'));
});

test('SocketAddress parses and shortens', () => {
  assert.deepEqual(SocketAddress.parse('[0:0::1]:8080').toJSON(), {
    address: '::1',
    port: 8080,
    family: 'ipv6',
    flowlabel: 0,
  });
  assert.equal(SocketAddress.parse('example.test'), undefined);
  assert.throws(() => new SocketAddress({ address: '::1' }), { code: 'ERR_INVALID_ADDRESS' });
});
