import type {
  FormValuePath,
  FormValueSchema,
  FormViolation,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import type { Entry } from '../inputs';
import { AnyControl } from './AnyControl';
import { ListControl } from './ListControl';
import { ObjectControl } from './ObjectControl';
import { ScalarControl } from './ScalarControl';
import type { Slot } from './slot';
import { parseNested } from './values';

const CONTROLS = new Map([
  ['any', AnyControl],
  ['array', ListControl],
  ['object', ObjectControl],
]);

function ValueControl(slot: Slot) {
  const Control = CONTROLS.get(slot.schema.type) ?? ScalarControl;
  return <Control {...slot} />;
}

/** An input that holds a tree of values, each with a control of its own. */
export function NestedInput(props: {
  schema: FormValueSchema;
  label: string;
  entry: Entry;
  stored?: unknown;
  violations: FormViolation[];
  showsAll: boolean;
  onChange(entry: Entry): void;
}) {
  const { schema, label, stored, showsAll } = props;
  const [touched, setTouched] = useState<ReadonlySet<string>>(new Set());
  const violations = props.violations.filter(
    it => showsAll || touched.has(JSON.stringify(it.path)),
  );
  function change(value: unknown, path: FormValuePath) {
    setTouched(before => new Set(before).add(JSON.stringify(path)));
    props.onChange(JSON.stringify(value ?? {}));
  }
  return (
    <ValueControl
      {...{ schema, label, stored, violations }}
      path={[]}
      value={parseNested(props.entry)}
      usedAs="property"
      isRequired
      isLocked={stored !== undefined && Boolean(schema.immutable)}
      onChange={change}
      Control={ValueControl}
    />
  );
}
