import { Alert } from '@backstage/ui';

/** The backend's reasons why a list may be incomplete, if it gave any. */
export function ErrorsAlert(props: { title: string; errors: string[] }) {
  if (props.errors.length === 0) return null;
  return (
    <Alert
      role="status"
      status="warning"
      icon
      title={props.title}
      description={[...new Set(props.errors)].map(error => (
        <div key={error}>{error}</div>
      ))}
    />
  );
}
