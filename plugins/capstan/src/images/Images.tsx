import styles from './Images.module.css';
import { shortImage, splitImage } from './splitImage';

/** Each distinct image, shortened unless `whole`. Its title is always the whole name. */
export function Images(props: { images: string[]; whole?: boolean }) {
  return [...new Set(props.images)].map(image => (
    <code key={image} className={styles.image} title={image}>
      {props.whole ? <WholeName image={image} /> : shortImage(image)}
    </code>
  ));
}

/** Stresses the tag. A digest is clipped by style only, so it copies whole. */
function WholeName({ image }: { image: string }) {
  const { path, name, tag, digest } = splitImage(image);
  return (
    <>
      <span className={styles.path}>{path}</span>
      <span className={styles.name}>
        {name}
        <b>{tag}</b>
      </span>
      {digest && <span className={styles.digest}>{digest}</span>}
    </>
  );
}
