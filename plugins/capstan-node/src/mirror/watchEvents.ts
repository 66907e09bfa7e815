import {
  isFields,
  numberAt,
  stringAt,
  valueAt,
  tryParseJson,
} from '@capstan-gitops/core';
import type { ApiResponse } from './api';
import { ReadFailure, statusFailure } from './failures';
import { LineSplitter } from './lines';

const EVENT_TYPES = ['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK'] as const;

export interface WatchEvent {
  type: (typeof EVENT_TYPES)[number];
  object: unknown;
}

function parseEvent(line: string, response: ApiResponse): WatchEvent {
  const event = tryParseJson(line);
  const said = stringAt(event, 'type');
  if (said === 'ERROR') {
    const status = valueAt(tryParseJson(response.redact(line)), 'object');
    throw statusFailure(numberAt(status, 'code') ?? 500, status);
  }
  const type = EVENT_TYPES.find(known => known === said);
  const object = valueAt(event, 'object');
  if (type && isFields(object)) return { type, object };
  // Skipping the line would lose a change, and a resumed watch would send it again. So list anew.
  throw new ReadFailure('expired', 'The server sent an unreadable watch event');
}

/** The events of an open watch. It ends only if the server ends it cleanly. */
export async function* watchEvents(
  response: ApiResponse,
  maxObjectBytes: number,
): AsyncGenerator<WatchEvent> {
  const lines = new LineSplitter(maxObjectBytes);
  for await (const chunk of response.body) {
    for (const line of lines.push(chunk)) yield parseEvent(line, response);
  }
  if (lines.midLine) {
    throw new ReadFailure('unreachable', 'The watch ended inside an event');
  }
}
