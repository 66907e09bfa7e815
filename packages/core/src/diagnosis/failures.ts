import type { DiagnosisCause } from '@capstan-gitops/backstage-plugin-capstan-common';

interface FailureText {
  cause: DiagnosisCause;
  title: string;
  advice: string;
}

/** Every way of failing that Capstan tells apart. A cause comes before what it can lead to. */
export const FAILURES = {
  denied: {
    cause: 'admission',
    title: 'Refused by admission',
    advice: 'Change the pod template to meet the policy that is named.',
  },
  webhookDown: {
    cause: 'admission',
    title: 'Admission webhook fails',
    advice:
      "The fault is not this workload's. Tell the team that runs the webhook.",
  },
  quota: {
    cause: 'quota',
    title: 'Over quota',
    advice:
      "Ask for fewer resources or pods, or have the namespace's ResourceQuota raised. An update needs room for its extra pods.",
  },
  limits: {
    cause: 'quota',
    title: 'Resources are not allowed',
    advice:
      "Set each container's requests and limits as the namespace's LimitRange and ResourceQuota demand.",
  },
  notCreated: {
    cause: 'other',
    title: 'Pods cannot be created',
    advice: 'Correct what the message names in the pod template.',
  },
  imagePull: {
    cause: 'image-pull',
    title: 'Image cannot be pulled',
    advice:
      'Check that the tag exists and was pushed, and that the pod has a pull secret for the registry.',
  },
  imageName: {
    cause: 'image-pull',
    title: 'Image name is invalid',
    advice:
      'Look for capitals, spaces or an unfilled placeholder in the image name.',
  },
  imageAbsent: {
    cause: 'image-pull',
    title: 'Image is not on the node',
    advice: 'Load the image onto the node, or change imagePullPolicy.',
  },
  missingConfig: {
    cause: 'missing-config',
    title: 'Configuration is missing',
    advice:
      'Create what is named, or correct the reference to it. The pods then start by themselves.',
  },
  runsAsRoot: {
    cause: 'other',
    title: 'Container may not run as root',
    advice:
      'Set runAsUser to a number other than 0, or build the image with such a user.',
  },
  badCommand: {
    cause: 'bad-command',
    title: 'Command cannot be run',
    advice:
      "Check the container's command and args, and that the image has that program, executable, for the node's architecture.",
  },
  claim: {
    cause: 'volume',
    title: 'Volume claim is not bound',
    advice:
      'Check that the claim and its StorageClass exist, and that the provisioner works.',
  },
  mount: {
    cause: 'volume',
    title: 'Volume cannot be mounted',
    advice:
      'Check whether another node still holds the volume, and that its driver runs on this one.',
  },
  network: {
    cause: 'network',
    title: 'Pod network cannot be set up',
    advice:
      "The fault is the node's or its network plugin's, which may have no free address. Tell the cluster's operators.",
  },
  unschedulable: {
    cause: 'unschedulable',
    title: 'No node fits',
    advice:
      'Lower the requests, loosen the selector or affinity, tolerate the taint, or add nodes.',
  },
  outOfMemory: {
    cause: 'out-of-memory',
    title: 'Out of memory',
    advice:
      'Raise the memory limit, or find what uses more memory than before.',
  },
  hook: {
    cause: 'crash-loop',
    title: 'Start hook fails',
    advice:
      "Check the container's postStart hook. `kubectl describe pod` has its output.",
  },
  crash: {
    cause: 'crash-loop',
    title: 'Container keeps crashing',
    advice: "Read the log of the container's previous run.",
  },
  exits: {
    cause: 'crash-loop',
    title: 'Container keeps exiting',
    advice:
      'Keep its process in the foreground. Work that ends belongs in a Job.',
  },
  killedByProbe: {
    cause: 'probe',
    title: 'Restarted by a failing probe',
    advice:
      "Check the probe's path and port, and the previous log. A slow start needs a longer startup probe.",
  },
  notReady: {
    cause: 'probe',
    title: 'Readiness probe fails',
    advice:
      "Check the probe's path and port, the log, and what the container depends on.",
  },
  gate: {
    cause: 'probe',
    title: 'Readiness gate is not met',
    advice:
      "Check the controller that sets that condition, such as a load balancer's.",
  },
  evicted: {
    cause: 'evicted',
    title: 'Evicted',
    advice:
      'If it used more than it requests, raise the request. Otherwise look at the node, and at its priority.',
  },
  nodeLost: {
    cause: 'other',
    title: 'Node does not report',
    advice: 'Check the node. Its pods are replaced once they are evicted.',
  },
  notEnding: {
    cause: 'other',
    title: 'Pod does not terminate',
    advice:
      'Check its node and its finalizers. Force its deletion only once you know that it no longer runs.',
  },
  notStarting: {
    cause: 'other',
    title: 'Pod is slow to start',
    advice:
      "Look at the pod's Events, and at the log of any init container that still runs.",
  },
  podFailed: {
    cause: 'other',
    title: 'Pod cannot run',
    advice: "Look at the pod's Events.",
  },
  jobFailed: {
    cause: 'job-failed',
    title: 'Last run failed',
    advice: "Read the log of the Job's pod, and run it again once it is fixed.",
  },
  noEndpoints: {
    cause: 'no-endpoints',
    title: 'Service has no ready endpoints',
    advice:
      "Check that the Service's selector and target port match the pods, and that they are ready.",
  },
  stuck: {
    cause: 'other',
    title: 'Rollout is stuck',
    advice: 'Fix what keeps the new pods from being ready, or go back.',
  },
  noneReady: {
    cause: 'other',
    title: 'No pod is ready',
    advice:
      'Its pods may only be starting. If this lasts, look at them and at their Events.',
  },
  releaseFailed: {
    cause: 'other',
    title: 'Release failed',
    advice: 'Fix what failed and release again, or revert the change.',
  },
  degraded: {
    cause: 'other',
    title: 'Degraded',
    advice: "Look at the workload's Events, and at its controller's log.",
  },
} satisfies Record<string, FailureText>;

export type FailureType = keyof typeof FAILURES;

/** One failure of one pod, or of the workload as a whole. */
export interface Failure {
  type: FailureType;
  message: string;
  /** Tells unequal failures of one type and container apart. It names nothing of one pod. */
  subject?: string;
  container?: string;
  /** The pod's name. */
  pod?: string;
  revision?: number;
  since?: string;
  /** Set if any other failure would explain it. */
  mayBeSymptom?: boolean;
}

/** A sentence of Capstan's, and then the cluster's own words if there are any. */
export const withEvidence = (sentence: string, evidence?: string) =>
  evidence ? `${sentence}: ${evidence}` : `${sentence}.`;
