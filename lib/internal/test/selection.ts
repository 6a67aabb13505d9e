// Which tests run: `only`, and the patterns for names. The others are left out of the report.

import type { TestNode } from './tree.ts';

function matches(node: TestNode, patterns: RegExp[]): boolean {
  if (node.parent === undefined) return false;
  const names = [node.name, node.path().join(' ')];
  return patterns.some((pattern) => names.some((name) => name.search(pattern) >= 0)) || matches(node.parent, patterns);
}

function holdsOnly(node: TestNode): boolean {
  return node.declaration.only === true || (node.isSuite && node.hasOnlyBelow);
}

function passesOnly(node: TestNode): boolean {
  const { parent, session, declaration } = node;
  if (!session.settings.honoursOnly || holdsOnly(node)) return true;
  if (declaration.only === false && parent!.declaration.only) return false;
  return !parent!.hasOnlyBelow && !(parent!.parent === undefined && session.settings.only);
}

function passesPatterns(node: TestNode): boolean {
  const { namePatterns, skipPatterns, tags } = node.session.settings;
  if (skipPatterns.length > 0 && matches(node, skipPatterns)) return false;
  const hasTags = tags.every((tag) => node.tags.includes(tag));
  if (hasTags && (namePatterns.length === 0 || matches(node, namePatterns))) return true;
  return node.isSuite && node.waiting.some(isSelected);
}

export function isSelected(node: TestNode): boolean {
  return node.isAlwaysSelected || (passesOnly(node) && passesPatterns(node));
}
