import styles from './ImageName.module.css';
import { splitImage } from './splitImage';

/** Stresses the tag. A digest is clipped by style only, so it copies whole. */
export function ImageName({ image }: { image: string }) {
  const { path, name, tag, digest } = splitImage(image);
  return (
    <code className={styles.image} title={image}>
      <span className={styles.path}>{path}</span>
      <span className={styles.name}>
        {name}
        <b>{tag}</b>
      </span>
      {digest && <span className={styles.digest}>{digest}</span>}
    </code>
  );
}
