/** Each record starts with its id and its length, of four bytes each. */
const HEADER_BYTES = 8;
const DELETED = 0xffffffff;
const MIN_BYTES = 1024;
/** The room that a compaction leaves, as a multiple of the live bytes. */
const HEADROOM = 1.25;

/**
 * Byte strings kept outside the JavaScript heap, each under a small integer.
 * Records are appended to one buffer, which is compacted and resized when it
 * is full or mostly deleted.
 */
export class Slab {
  private memory = new ArrayBuffer(0);
  private bytes = Buffer.from(this.memory);
  /** By id: where the record starts or, for a free id, the next free id. */
  private offsets = new Uint32Array(0);
  private idCount = 0;
  private freeId = DELETED;
  private end = 0;
  private liveBytes = 0;

  get capacity(): number {
    return this.bytes.length;
  }

  add(value: Uint8Array): number {
    const size = HEADER_BYTES + value.length;
    if (this.end + size > this.capacity) this.compact(size);
    const id = this.takeId();
    this.offsets[id] = this.end;
    this.bytes.writeUInt32LE(id, this.end);
    this.bytes.writeUInt32LE(value.length, this.end + 4);
    this.bytes.set(value, this.end + HEADER_BYTES);
    this.end += size;
    this.liveBytes += size;
    return id;
  }

  /** A view that is valid until the next `add` or `delete`. */
  get(id: number): Buffer {
    const start = this.offsets[id];
    const end = start + this.sizeAt(start);
    return this.bytes.subarray(start + HEADER_BYTES, end);
  }

  /** The id may be given to a later record. */
  delete(id: number): void {
    const start = this.offsets[id];
    this.liveBytes -= this.sizeAt(start);
    this.bytes.writeUInt32LE(DELETED, start);
    this.offsets[id] = this.freeId;
    this.freeId = id;
    if (this.capacity > 2 * Math.max(this.liveBytes, MIN_BYTES))
      this.compact(0);
  }

  private sizeAt(start: number): number {
    return HEADER_BYTES + this.bytes.readUInt32LE(start + 4);
  }

  private takeId(): number {
    const id = this.freeId;
    if (id !== DELETED) {
      this.freeId = this.offsets[id];
      return id;
    }
    if (this.idCount === this.offsets.length) {
      const offsets = new Uint32Array(Math.max(32, 2 * this.idCount));
      offsets.set(this.offsets);
      this.offsets = offsets;
    }
    return this.idCount++;
  }

  private compact(extraBytes: number): void {
    let to = 0;
    for (let from = 0; from < this.end;) {
      const id = this.bytes.readUInt32LE(from);
      const size = this.sizeAt(from);
      if (id !== DELETED) {
        if (to < from) this.bytes.copyWithin(to, from, from + size);
        this.offsets[id] = to;
        to += size;
      }
      from += size;
    }
    this.end = to;
    // A transfer frees the old memory now, without waiting for a collection.
    const wanted = Math.ceil((to + extraBytes) * HEADROOM);
    this.memory = this.memory.transfer(Math.max(wanted, MIN_BYTES));
    this.bytes = Buffer.from(this.memory);
  }
}
