// Builds the frontend ahead of the browser tests, so that it does not count against their time limits.
import { buildFrontend } from './buildFrontend';

buildFrontend(() => console.log('Building the frontend...')).catch(error => {
  console.error(error.message);
  process.exitCode = 1;
});
