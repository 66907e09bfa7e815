/** A rule of Kubernetes for a piece of text, and how to explain it. */
export interface NameRule {
  test(text: string): boolean;
  expected: string;
}

const LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const WORD = /^[a-z0-9]([-_.a-z0-9]*[a-z0-9])?$/i;
const ENDS = 'with a letter or digit at each end';

export const DNS_LABEL: NameRule = {
  test: text => text.length <= 63 && LABEL.test(text),
  expected: `at most 63 lower-case letters, digits or "-", ${ENDS}`,
};

export const SERVICE_NAME: NameRule = {
  test: text => DNS_LABEL.test(text) && /^[a-z]/.test(text),
  expected:
    'at most 63 lower-case letters, digits or "-", starting with a letter and not ending with "-"',
};

export const DNS_SUBDOMAIN: NameRule = {
  test: text =>
    text.length <= 253 && text.split('.').every(part => LABEL.test(part)),
  expected: `at most 253 lower-case letters, digits, "-" or ".", ${ENDS}`,
};

/** What a resource's own name and namespace must be. */
export const IDENTITY_RULES = { name: DNS_SUBDOMAIN, namespace: DNS_LABEL };

export const LABEL_VALUE: NameRule = {
  test: text => text === '' || (text.length <= 63 && WORD.test(text)),
  expected: `at most 63 letters, digits, "-", "_" or ".", ${ENDS}`,
};

export const LABEL_KEY: NameRule = {
  test(text) {
    const [name, prefix, ...more] = text.split('/').reverse();
    return (
      more.length === 0 &&
      name !== '' &&
      LABEL_VALUE.test(name) &&
      (prefix === undefined || DNS_SUBDOMAIN.test(prefix))
    );
  },
  expected: `an optional DNS name and "/", then ${LABEL_VALUE.expected}`,
};

export const ANNOTATION_KEY: NameRule = {
  test: text => LABEL_KEY.test(text.toLowerCase()),
  expected: LABEL_KEY.expected,
};

export const CONFIG_KEY: NameRule = {
  test: text => /^(?!\.$|\.\.)[-._a-z0-9]{1,253}$/i.test(text),
  expected: 'at most 253 letters, digits, "-", "_" or "."',
};
