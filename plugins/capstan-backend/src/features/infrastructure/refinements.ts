import type { Diagnosis } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ComposedObject,
  PackageFault,
  Refinement,
  Verdict,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { latest, type Warning } from '@capstan-gitops/core';

/** An Event is often written just before the condition that it explains. */
const EVENT_LEAD_MS = 5_000;

/** Kubernetes lets an Event that keeps recurring through every five minutes. */
const EVENT_REPEAT_MS = 6 * 60_000;

const LONG_MESSAGE = 900;

const joined = (...sentences: (string | undefined)[]) =>
  sentences
    .flatMap(it => it || [])
    .reduce((text, it) => `${text}${/[.!?]$/.test(text) ? '' : '.'} ${it}`);

export const isUnready = ({ verdict: { health } }: ComposedObject) =>
  health !== 'healthy' && health !== 'paused';

/** A composition can count a workload as ready while its pods crash. */
export function byDiagnosis({ title, message, since }: Diagnosis): Verdict {
  return { health: 'degraded', message: joined(title, message), since };
}

/** A package that is down cannot report, so the objects that it serves only wait or time out. */
export function byPackage(
  { verdict, createdAt }: ComposedObject,
  subject: string,
  fault: PackageFault,
): Refinement {
  const title = `${fault.label} ${fault.object.name} is down, and ${subject} needs it`;
  const own =
    verdict.phase &&
    verdict.message &&
    `Its own last report: ${verdict.message}`;
  return {
    ...verdict,
    health: 'degraded',
    title,
    message: joined(fault.message || `${fault.label} is not serving`, own),
    since: fault.since ? latest(fault.since, createdAt) : verdict.since,
  };
}

/**
 * A composite's conditions only name the parts that it could not make. Other objects
 * that report at all report their errors, and keep their Events after they recover.
 */
export const mayBeSilent = ({ role, verdict }: ComposedObject) =>
  role === 'composite' || (role !== 'workload' && !verdict.phase);

/** A watch keeps only the head of a message, and half a private value would not be recognised. */
export const withoutCutWord = (message: string) =>
  message.length < LONG_MESSAGE
    ? message
    : `${message.slice(0, Math.max(message.lastIndexOf(' '), 0))} …`;

/**
 * Adds what a warning Event says and the conditions do not. Events outlast
 * their causes, so one never changes the health.
 */
export function byWarning(
  verdict: Verdict,
  { message: text, lastAt }: Pick<Warning, 'message' | 'lastAt'>,
  now = Date.now(),
): Verdict | undefined {
  const { message = '', since = '' } = verdict;
  // A long wait outlasts its passing errors, so there an Event must be recent.
  const isWaiting = verdict.phase && verdict.health !== 'degraded';
  const isOld =
    Date.parse(lastAt) < Date.parse(since) - EVENT_LEAD_MS ||
    (isWaiting && now - Date.parse(lastAt) > EVENT_REPEAT_MS);
  if (isOld || message.includes(text)) return undefined;
  if (text.includes(message)) return { ...verdict, message: text };
  return { ...verdict, message: joined(message, `Last warning: ${text}`) };
}
