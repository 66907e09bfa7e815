import { Notice } from './controls';

/** The backend's reasons why a list may be incomplete, if it gave any. */
export function ErrorsAlert(props: { title?: string; errors: string[] }) {
  const { title = 'Some clusters may be missing', errors } = props;
  if (errors.length === 0) return null;
  return (
    <Notice status="warning" title={title}>
      {[...new Set(errors)].map(error => (
        <div key={error}>{error}</div>
      ))}
    </Notice>
  );
}
