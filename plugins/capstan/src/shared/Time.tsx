import { DateTime } from 'luxon';
import { useEffect, useReducer } from 'react';
import {
  formatAge,
  formatCountdown,
  formatExact,
  formatMoment,
} from './formatTime';
import styles from './Time.module.css';

const TICK_MS = 15_000;

function useNow(tickMs = TICK_MS): DateTime {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, tickMs);
    return () => clearInterval(timer);
  }, [tickMs]);
  return DateTime.now();
}

function Time(props: {
  time: string;
  tickMs?: number;
  format(time: DateTime, now: DateTime): string;
}) {
  const now = useNow(props.tickMs);
  const time = DateTime.fromISO(props.time);
  if (!time.isValid) return <>an unknown time</>;
  const exact = formatExact(time);
  return (
    // Not live, or an alert around it would be read out again as time passes.
    <time dateTime={props.time} title={exact} aria-live="off">
      {props.format(time, now)}
      <span className={styles.spoken}> ({exact})</span>
    </time>
  );
}

/** How long ago an ISO time was: "3 days". */
export function Age({ time }: { time: string }) {
  return <Time time={time} format={formatAge} />;
}

/** An ISO time to match against other tools: "14:02:11, 3 minutes ago". */
export function Moment({ time }: { time: string }) {
  return (
    <Time
      time={time}
      format={(then, now) =>
        `${formatMoment(then, now)}, ${formatAge(then, now)} ago`
      }
    />
  );
}

/** Counts down to an ISO time: "in 4m 05s". */
export function Countdown({ time }: { time: string }) {
  return <Time time={time} tickMs={1000} format={formatCountdown} />;
}

/** An ISO time to come: "Jan 2, 2027, 2:02 PM". */
export function Deadline({ time }: { time: string }) {
  return <Time time={time} format={formatMoment} />;
}
