/** @jest-environment @backstage/cli/config/jest-environment-jsdom */
import { act, fireEvent, render, screen } from '@testing-library/react';
import { useState } from 'react';
import { database, node } from './__testUtils__/trees';
import { objectId, toBranches } from './branches';
import { TreeStatus } from './NodeStatus';
import { TreeGraph } from './TreeGraph';

const bucket = node('Bucket', 'logs');
const user = node('User', 'reader');

function Graph({ parts, linked = undefined }) {
  const [selected, select] = useState<string>();
  return (
    <TreeGraph
      label="orders"
      root={toBranches(database(parts))}
      selected={linked ?? selected}
      onSelect={select}
    />
  );
}

const textOf = (element: Element) =>
  element.textContent.replace(/\s+/g, ' ').trim();
const kindsOf = (selector: string) =>
  [...document.querySelectorAll(`[role=treeitem]${selector}`)].map(
    it => textOf(it).split(' ')[0],
  );
function press(...keys: string[]) {
  for (const key of keys) fireEvent.keyDown(document.activeElement, { key });
}
function enter() {
  act(() => document.querySelector<HTMLElement>('[tabindex="0"]').focus());
}

it.each([
  [['ArrowUp'], 'Database'],
  [['ArrowDown', 'ArrowRight'], 'Bucket'],
  [['End', 'ArrowDown', 'ArrowRight'], 'User'],
  [['End', 'ArrowLeft'], 'XDatabase'],
  [['End', 'Home'], 'Database'],
  [['ArrowDown', 'ArrowLeft', 'End'], 'XDatabase'],
  [['ArrowDown', 'ArrowLeft', 'ArrowRight', 'End'], 'User'],
])('moves its one tab stop by %j to the %s', (keys, kind) => {
  render(<Graph parts={[bucket, user]} />);
  enter();
  press(...keys);
  expect(kindsOf(':focus')).toEqual([kind]);
  expect(kindsOf('[tabindex="0"]')).toEqual([kind]);
  expect(kindsOf('[aria-selected=true]')).toEqual([]);
});

it('tells a screen reader where a node is, and shows a repeated reference once', () => {
  render(<Graph parts={[bucket, bucket, user]} />);
  const item = screen.getByRole('treeitem', { name: 'User reader Healthy' });
  expect(
    ['level', 'posinset', 'setsize'].map(it => item.getAttribute(`aria-${it}`)),
  ).toEqual(['3', '2', '2']);
});

it('keeps the selection and the focus through an update', () => {
  const { rerender } = render(<Graph parts={[user]} />);
  enter();
  press('End', 'Enter');
  rerender(<Graph parts={[bucket, { ...user, health: 'degraded' }]} />);
  expect(kindsOf('[aria-selected=true]')).toEqual(['User']);
  expect(textOf(document.activeElement)).toBe('User reader Degraded');
  press('Escape');
  expect(kindsOf('[aria-selected=true]')).toEqual([]);
});

it('keeps the focus in the tree when its node goes, and never takes it', () => {
  const { rerender } = render(<Graph parts={[bucket, user]} />);
  rerender(<Graph parts={[bucket]} />);
  expect(kindsOf(':focus')).toEqual([]);
  enter();
  press('End');
  rerender(<Graph parts={[user]} />);
  expect(kindsOf(':focus')).toEqual(['Database']);
});

it('opens the way to a node that a link selects', () => {
  const { rerender } = render(<Graph parts={[bucket]} />);
  enter();
  press('ArrowLeft');
  expect(kindsOf('')).toEqual(['Database']);
  rerender(<Graph parts={[bucket]} linked={objectId(bucket)} />);
  expect(kindsOf('[aria-selected=true]')).toEqual(['Bucket']);
});

const stale = { since: '2027-01-01T00:00:00Z', reason: 'No answer' };

it.each([
  [{ absence: 'missing', health: 'unknown' }, 'Missing', 'Healthy1 missing'],
  [{ absence: 'unread', health: 'unknown' }, 'Unread', 'Healthy1 unread'],
  [{ stale }, 'Was healthyStale', 'Was healthyStale'],
  [{ health: 'paused' }, 'Paused', 'Healthy'],
  [{ isTruncated: true }, 'Healthy More parts, left out', 'HealthyIncomplete'],
  [{ hasSecrets: true }, 'Healthy Has Secrets, not shown', 'Healthy'],
  [{ health: 'of a newer backend' }, 'Unknown', 'Healthy'],
])('puts %j in words, for the part and for its tree', (fields, own, whole) => {
  const parts = [{ ...bucket, ...fields }];
  render(<Graph parts={parts} />);
  expect(textOf(document.querySelector('[aria-level="3"]'))).toBe(
    `Bucket logs ${own}`,
  );
  const status = render(<TreeStatus root={toBranches(database(parts))} />);
  expect(textOf(status.container)).toBe(whole);
});
