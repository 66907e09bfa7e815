import type { SharedServices } from '../../services/SharedServices';
import type { ComponentAnnotations } from './ComponentAnnotations';

export type FormServices = SharedServices & {
  componentAnnotations: ComponentAnnotations;
};
