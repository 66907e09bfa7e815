import type { FormIndex } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { DeliveryChecks } from './delivery/DeliveryChecks';
import type { Forms } from './Forms';
import type { FormServices } from './services';

/** What the routes of forms are given: the services, and the parts that hold state. */
export type FormContext = FormServices & {
  /** This plugin's address, as callers reach it. */
  baseUrl: string;
  deliveries: DeliveryChecks;
  formIndex: FormIndex;
  forms: Forms;
};
