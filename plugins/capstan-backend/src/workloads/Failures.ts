import type {
  Diagnosis,
  Gap,
  ObjectRef,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/** What is known of one kind of a workload's failures. */
export interface Failing {
  /** Gravest first. */
  diagnoses: Diagnosis[];
  /** Those of the newest revision. Absent if all are. */
  ofNewest?: Diagnosis[];
  /** What could not be read, so that there may be more. */
  gaps: Gap[];
  /** Set while the workload looks unwell, and its pods have yet to be read. */
  isPending?: boolean;
}

/** What the diagnosis feature tells the others. It answers from memory. */
export interface Failures {
  /** The failures of a workload's pods and of its controller, and those of its primary. */
  of(object: ObjectRef): Failing;
  /** Those of the Services that lead to a workload, or of a Service itself. */
  ofEndpoints(object: ObjectRef): Failing;
  /** For a person who waits: puts pending reads first, and gives them a moment. */
  hurry(objects: ObjectRef[]): Promise<void>;
  /** The watches of Jobs, and of Pods and Events where any workload needs them. */
  sources(): SourceState[];
  /** Tells of the workloads for which `of` has changed. Returns the function that unsubscribes. */
  onChange(listener: (objects: ObjectRef[]) => void): () => void;
}
