import styles from './ImageName.module.css';
import { shortImage } from './splitImage';

/** Images in little room; each one's whole name is its title. */
export function ShortImages({ images }: { images: string[] }) {
  return (
    <>
      {[...new Set(images)].map(image => (
        <code key={image} className={styles.image} title={image}>
          {shortImage(image)}
        </code>
      ))}
    </>
  );
}
