import { Button, Card, Select, TextField } from '@backstage/ui';
import type {
  ClassChoice,
  ExplanationResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { useEffect, useState } from 'react';
import { Callout } from '../../shared/Callout';
import { Code } from '../../shared/Code';
import { SmallButton } from '../../shared/controls';
import { Note } from '../../shared/Note';
import styles from '../Microfrontends.module.css';
import { clientPathFor } from './clientPath';

const SUGGESTIONS = 12;

type Question = Partial<Record<'area' | 'path' | 'roles' | 'take', string>>;

const labelOf = ({ id, cluster }: ClassChoice) => `${id} in ${cluster}`;
const rolesIn = (text = '') =>
  text.split(',').flatMap(role => role.trim() || []);

export function QuestionForm(props: {
  /** From the URL. */
  question: Question;
  known: ExplanationResponse | undefined;
  onChange(change: Question & { cluster?: string; class?: string }): void;
}) {
  const { area, path, roles, take } = props.question;
  const { classes = [], explanation } = props.known ?? {};
  const [typed, setTyped] = useState<Question>({ area, path, roles, take });
  // The URL can also change from outside, such as with the Back button.
  useEffect(
    () => setTyped({ area, path, roles, take }),
    [area, path, roles, take],
  );
  const ask: typeof props.onChange = change =>
    props.onChange({ ...typed, ...change });
  const field = (key: keyof Question) => ({
    className: styles.field,
    value: typed[key] ?? '',
    onChange: (value: string) => setTyped({ ...typed, [key]: value }),
  });
  const held = rolesIn(typed.roles);
  const toggle = (role: string) =>
    held.includes(role) ? held.filter(it => it !== role) : [...held, role];
  const betterPath = path && clientPathFor(path);
  const shownArea = explanation?.request.area;

  return (
    <Card className={styles.question}>
      <form
        className={styles.form}
        aria-label="Explain an area"
        onSubmit={event => {
          event.preventDefault();
          ask({});
        }}
      >
        {classes.length > (explanation ? 1 : 0) && (
          <Select
            label="Class"
            className={styles.field}
            options={classes.map(labelOf).map(id => ({ id, label: id }))}
            value={explanation ? labelOf(explanation) : null}
            onChange={key => {
              const chosen = classes.find(it => labelOf(it) === key);
              ask({ cluster: chosen?.cluster, class: chosen?.id });
            }}
          />
        )}
        <TextField label="Area" placeholder={shownArea} {...field('area')} />
        <TextField label="Path" placeholder="./" {...field('path')} />
        <TextField
          label="Roles"
          placeholder="Comma-separated"
          {...field('roles')}
        />
        <TextField
          label="Take"
          placeholder="All"
          inputMode="numeric"
          {...field('take')}
          className={styles.narrow}
        />
        <Button type="submit">Explain</Button>
      </form>
      <Suggestions
        title="Known areas"
        values={explanation?.knownAreas}
        typed={typed.area === area ? '' : typed.area}
        isChosen={it => it === shownArea}
        onPress={it => ask({ area: it })}
      />
      <Suggestions
        title="Known roles"
        values={explanation?.knownRoles}
        isChosen={it => held.includes(it)}
        onPress={it => ask({ roles: toggle(it).join(',') })}
      />
      {betterPath ? (
        <Callout tone="warning">
          <div className={styles.line}>
            <span>
              A browser never sends this path: the client’s paths are relative
              to the class’s base URI, and start with <Code>./</Code>
            </span>
            <SmallButton onPress={() => ask({ path: betterPath })}>
              {`Use ${betterPath}`}
            </SmallButton>
          </div>
        </Callout>
      ) : (
        <Note>
          The client sends the path relative to the class’s base URI, starting
          with <Code>./</Code>, as in <Code>./orders/7</Code>. Letter case
          counts everywhere.
        </Note>
      )}
    </Card>
  );
}

function Suggestions(props: {
  title: string;
  values: string[] | undefined;
  /** Narrows them down. */
  typed?: string;
  isChosen(value: string): boolean;
  onPress(value: string): void;
}) {
  const { title, values = [], typed = '' } = props;
  const search = typed.trim().toLowerCase();
  const found = values.filter(it => it.toLowerCase().includes(search));
  if (values.length === 0) return null;
  return (
    <div role="group" aria-label={title} className={styles.line}>
      <Note>{title}</Note>
      {found.slice(0, SUGGESTIONS).map(value => (
        <Button
          key={value}
          size="small"
          variant={props.isChosen(value) ? 'primary' : 'secondary'}
          aria-pressed={props.isChosen(value)}
          onPress={() => props.onPress(value)}
        >
          {value}
        </Button>
      ))}
      {found.length === 0 && <Note>No match</Note>}
      {found.length > SUGGESTIONS && (
        <Note>and {found.length - SUGGESTIONS} more</Note>
      )}
    </div>
  );
}
