/** Stand-ins for the options of `followWorkloads` that only inheritance, instances and adoption need. */
export const withoutDeliveries = {
  graph: {
    withDelivery: (_, declaration) => declaration,
    awaitsDeliveries: () => false,
    onChange: () => () => {},
  },
  instances: {
    isListing: () => false,
    isAwaiting: () => false,
    onKind: () => () => {},
  },
  isPastFirstLists: () => false,
};
