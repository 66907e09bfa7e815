/** @jest-environment @backstage/cli/config/jest-environment-jsdom */
import { act, fireEvent, render, screen } from '@testing-library/react';
import { database, node } from './__testUtils__/trees';
import { Troubles } from './Troubles';
import { troublesOf } from './troublesOf';

// These need a whole app around them. The browser tests have the real ones.
jest.mock('@backstage/plugin-catalog-react', () => ({
  EntityRefLink: ({ entityRef }) => entityRef,
}));
jest.mock('../shared/entities', () => ({
  TabLink: ({ entityRef }) => entityRef,
}));
jest.mock('@backstage/ui', () => ({ ButtonIcon: () => null }));

const since = '2027-01-02T09:00:00Z';
const failing = (name: string, fields = {}) =>
  node('Bucket', name, { health: 'degraded', isCause: true, since, ...fields });

function show(trees, withheld = [], onReveal = undefined) {
  const troubles = troublesOf({ trees, withheld });
  return render(<Troubles troubles={troubles} onReveal={onReveal} />).container;
}

/** Without the exact times, which are for screen readers. */
const lead = () =>
  screen.getByRole('status').textContent.replace(/ \(.*?\)/g, '');

beforeEach(() => jest.useFakeTimers({ now: new Date('2027-01-02T12:59:50Z') }));
afterEach(() => jest.useRealTimers());

it('says what fails, where, and for how long by now', () => {
  show([database([failing('logs')])]);
  expect(lead()).toBe('Bucket logs fails, for 3 hours, in production.');
  act(() => jest.advanceTimersByTime(15_000));
  expect(lead()).toBe('Bucket logs fails, for 4 hours, in production.');
});

it('names the cluster for want of an environment, and makes up no time', () => {
  const parts = [failing('logs', { since: undefined })];
  show([database(parts, { environment: undefined, dependency: 'resource:a' })]);
  expect(lead()).toBe(
    'Bucket logs fails, in eu-1. It belongs to the dependency resource:a.',
  );
});

it('shows a provider’s words as text, and leads along the path', () => {
  const message = 'Denied <img src=x> <a href="https://example.com">here</a>';
  const onReveal = jest.fn();
  const page = show([database([failing('logs', { message })])], [], onReveal);
  expect(page.textContent).toContain(message);
  expect(page.querySelector('img, a')).toBeNull();
  expect(page.textContent).toContain(
    'Database orders → XDatabase orders-x → Bucket logs',
  );
  fireEvent.click(screen.getByText('Bucket logs'));
  expect(onReveal).toHaveBeenCalledWith(
    'eu-1/Database.example.com//orders',
    'eu-1/Bucket.example.com//logs',
  );
});

it('claims no duration for a cause that is stale, and puts a current one first', () => {
  const old = failing('old', { stale: { since, reason: 'No answer' } });
  show([database([old])]);
  expect(lead()).toMatch(/^Last known: Bucket old fails, since /);
  const trees = [database([old, failing('new')])];
  expect(troublesOf({ trees, withheld: [] })[0].cause.object.name).toBe('new');
});

it('puts another team’s failure before a wait, and says whom to ask', () => {
  show(
    [database([failing('logs', { health: 'progressing' })])],
    [
      { dependency: 'resource:quiet' },
      { dependency: 'resource:queue', owner: 'group:a', isFailing: true },
    ],
  );
  expect(lead()).toBe(
    'The dependency resource:queue fails. Only its owners see why. Ask group:a.',
  );
  expect(document.body.textContent).not.toContain('resource:quiet');
});

it('shows nothing while all is healthy', () => {
  expect(show([database([node('Bucket', 'logs')])]).innerHTML).toBe('');
});
