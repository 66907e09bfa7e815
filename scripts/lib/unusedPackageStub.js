// What tests get for each package in unusedPackages.js. Backstage's URL reader makes one of these
// as it starts.
module.exports = { DefaultAzureCredential: class {} };
