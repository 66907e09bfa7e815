import { withoutCredentials } from './text';

it.each([
  ['Get "https://m.example/q": EOF', 'Get "https://m.example/q": EOF'],
  ['https://ci:hunter@2@m.example/q failed', 'https://m.example/q failed'],
  ['https://m.example/q?key=hunter2 failed', 'https://m.example/q?… failed'],
  ['https://m.example/q?user=ci@example.com&key=hunter2', 'https://…'],
  ['https://ci:hunter?2@m.example/q', 'https://…'],
  [
    'Get "https://ci:x@m.example/q?query=sum by (app)&key=hunter2": EOF',
    'Get "https://m.example/q?…": EOF',
  ],
  [
    'Get "https://m.example/q?query=up{app=\\"cart\\"}&key=hunter2": EOF',
    'Get "https://m.example/q?…": EOF',
  ],
])('shows %s as %s', (message, shown) =>
  expect(withoutCredentials(message)).toBe(shown),
);
