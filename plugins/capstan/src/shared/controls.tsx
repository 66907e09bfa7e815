import {
  Alert,
  type AlertProps,
  Button,
  type ButtonProps,
} from '@backstage/ui';
import type { PropsWithChildren } from 'react';

/** An alert with an icon. Screen readers announce it politely, unless given `role="alert"`. */
export function Notice({ children, ...props }: PropsWithChildren<AlertProps>) {
  return <Alert role="status" icon description={children} {...props} />;
}

export function SmallButton(props: ButtonProps) {
  return <Button variant="secondary" size="small" {...props} />;
}
