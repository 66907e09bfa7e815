export const countEntities = (amount: number) =>
  `${amount.toLocaleString('en-US')} ${amount === 1 ? 'entity' : 'entities'}`;
