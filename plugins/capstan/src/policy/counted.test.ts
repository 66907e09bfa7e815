import { describeCounted, whyNoFailures } from './counted';

const overview = (entities, isAll, results = {}) => ({
  readable: { entities, isAll },
  counts: { results: { pass: 0, error: 0, ...results } },
  gaps: [],
  errors: [],
});

it.each([
  [
    overview(0, false),
    /^You may read no component/,
    /^No component is counted/,
  ],
  [
    overview(2, false, { pass: 1 }),
    /the 2 components that you may read/,
    /^No failure .* that you may read/,
  ],
  [
    overview(9, true),
    /the 9 components with a workload/,
    /^Nothing has been evaluated/,
  ],
  [
    overview(9, true, { pass: 1, error: 1 }),
    /the 9 components/,
    /could not be evaluated/,
  ],
])('says what is counted, and why nothing fails: %#', (data, counted, why) => {
  expect(describeCounted(data, false)).toMatch(counted);
  expect(whyNoFailures(data, false)).toMatch(why);
});
