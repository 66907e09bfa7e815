import type { Environment } from '../Command';
import { printable } from '../terminal';

const BUILD_VARIABLE =
  /^ARGOCD_APP_(NAME|NAMESPACE|PROJECT_NAME|REVISION(_SHORT(_8)?)?|SOURCE_(PATH|REPO_URL|TARGET_REVISION))$/;
/** Whatever Go's `os.Expand` would not leave as it is. */
const REFERENCE = /\$(?:\{(\w+)\}|(\w+)|[{$*#@!?-])/g;

/** Such as `$values/env/prod.yaml`. */
export const OTHER_SOURCE = /^\$(?!ARGOCD_)[\w-]+\//;
export const OTHER_SOURCE_ADVICE =
  'names another source of the Application, whose files Argo CD does not send to a plugin. Put the file in this repository, or its values in "inline-values".';

/**
 * Replaces Argo CD's build variables. Throws for any other variable, which a built-in source
 * would silently replace with nothing.
 */
export function expandVariables(text: string, env: Environment): string {
  return text.replace(REFERENCE, (match, braced, bare) => {
    if (match === '$$') return '$';
    const name = braced ?? bare ?? '';
    // The rest is not quoted, as it may be part of a password.
    if (!BUILD_VARIABLE.test(name))
      throw new Error(
        `has a "$" that does not start one of Argo CD's ARGOCD_APP_ variables; write $$ for a dollar sign`,
      );
    const value = env[name] ?? '';
    if (printable(value) !== value)
      throw new Error(
        `would put the credentials in ${name} into a manifest; write the value out`,
      );
    return value;
  });
}
