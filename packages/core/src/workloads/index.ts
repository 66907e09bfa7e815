export * from './adoption/explain';
export * from './annotations/passedOn';
export { readNamespace } from './annotations/readNamespace';
export { readWorkload } from './annotations/readWorkload';
export { STOCK, TRACKING_ID, trackingApplication } from './annotations/stock';
export { admitClaims, mayClaim, ruleCovers } from './components/admission';
export * from './components/ComponentIndex';
export * from './components/LastKnownIndex';
export type * from './components/NamespaceIndex';
export { conflictsAmong } from './components/mergeTraits';
export { concernsCatalog, declarationOf, deliveredPart } from './declaration';
export * from './entities/assignNames';
export * from './entities/facts';
export * from './entities/origin';
export { catalogUrlsOf, type CatalogFile } from './entities/plan';
export * from './entities/ComponentEntities';
export {
  FOUND_BY_WRITER,
  lookupOf,
  matchesLookup,
  type RecordedPlacement,
  recordedObjects,
  recordedPlacements,
  recordedProblems,
  type WorkloadLookup,
} from './entities/recorded';
export * from './entities/SelectorCheck';
export * from './kinds';
export * from './model';
export { matchesPattern, parseOwner, parseRef, parseTag } from './names';
export { ownerUidsOf } from './runtime';
export * from './selects';
export * from './settings';
export { statusOf, UNOBSERVED } from './status';
export {
  findOwningTeam,
  isOfTeam,
  mayAddTo,
  reservationOf,
  type OwningTeam,
  type NameKnowledge,
  type NameAssignment,
} from './tenancy/owningTeam';
export type { Registered, Reservation, NameRecord } from './tenancy/model';
export * from './tenancy/TeamFinder';
export {
  groupNamedLikeNamespace,
  tenantOf,
  claimsOfOwner,
} from './tenancy/tenant';
export * from './tenancy/TenantIndex';
export * from './tenancy/NameRecords';
export { sharedWithOf } from './tenancy/declaredOwnership';
