import type {
  FolderFailure,
  FolderPruning,
  FormIndex,
  LeavingObject,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { SharedServices } from '../../services/SharedServices';
import type { ComponentAnnotations } from './ComponentAnnotations';
import type { Forms } from './Forms';

export interface FormServices extends SharedServices {
  /** This plugin's address, as callers reach it. */
  baseUrl: string;
  componentAnnotations: ComponentAnnotations;
  deliveryFailures(): FolderFailure[];
  deliveryPrunings(objects: LeavingObject[]): FolderPruning[];
  formIndex: FormIndex;
  forms: Forms;
}
