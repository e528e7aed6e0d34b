// One file with lines that the model has not seen: its entry in the record, and the copy that the entry refers to.
import { bytesOf, maxFileBytes, putBack, stateOf } from './disk.js'
import { Lines, numbersIn, rangesOf } from './lines.js'
import { hash } from './record.js'
import { seamsOf } from './seams.js'

/** @import { CutRecord, Entry, State } from './record.js' */
/** @import { Seam } from './seams.js' */

/** A file's content at one time, with the lines of it that were unseen. */
export class Snapshot extends Lines {
  /** @type {number[]} */
  unseen = []
  /** @type {number | undefined} */
  mode
  /** The version that it was read at, if it was read from the file itself. @type {string | undefined} */
  version
  /** Set when the file is too large, and this is only its start. */
  partial = false

  /**
   * @param {Buffer} bytes
   * @param {Partial<Snapshot>} [facts]
   */
  constructor(bytes, facts) {
    super(String(bytes))
    this.bytes = bytes
    Object.assign(this, facts)
  }

  /** @param {string} path */
  static read(path) {
    const [state, bytes] = [stateOf(path), bytesOf(path)]
    return (
      state &&
      bytes &&
      new Snapshot(bytes, { mode: state.mode, version: state.version, partial: state.size > maxFileBytes })
    )
  }
}

export class GuardedFile {
  /** The number of the first call that can bear on this file, and of the first since it was last put back. */
  firstCall = 0
  firstSinceRestore = 0
  /** Whether the former file may be put back over what took its place: only the model's work, and only in that turn. */
  restorable = false
  /** What the file system knows it by, which a move keeps. @type {string | undefined} */
  inode

  #record
  /** @type {Seam[] | undefined} */
  #seams
  /** The version that was last found on disk, and its hash. @type {[string, string] | undefined} */
  #hashed

  /**
   * @param {CutRecord} record
   * @param {string} path without links
   * @param {Entry} entry
   */
  constructor(record, path, entry) {
    this.#record = record
    this.path = path
    this.entry = entry
  }

  get unseen() {
    return numbersIn(this.entry.unseen ?? [])
  }

  /** Whether anything could still be lost. */
  get watched() {
    return Boolean(this.entry.unseen?.length || this.entry.former)
  }

  /** Whether the model was shown it with gaps. A shelved file has none, since its stub shows no line. */
  get wasCut() {
    return this.entry.tool === 'read'
  }

  /** Whether the file differs from when it was last looked at. This is all that an ordinary call costs. */
  hasChanged() {
    const state = stateOf(this.path)
    this.inode = state?.inode ?? this.inode
    const version = state?.version ?? ''
    if (this.#hashed?.[0] !== version) this.#hashed = [version, hash(version)]
    return this.#hashed[1] !== this.entry.version
  }

  /** @param {State} [state] */
  snapshot(state = this.entry) {
    const bytes = this.#record.bytes(this.path, state.copy)
    return bytes && new Snapshot(bytes, { unseen: numbersIn(state.unseen ?? []), mode: state.mode })
  }

  /** The content that the model may have a cut view of. */
  get viewed() {
    return this.wasCut ? this.snapshot(this.entry.former ?? this.entry) : undefined
  }

  get seams() {
    if (this.#seams) return this.#seams
    const { viewed } = this
    return (this.#seams = viewed ? seamsOf(viewed, viewed.unseen) : [])
  }

  /**
   * Takes the file's present content as the one to guard.
   * @param {Snapshot | undefined} now
   * @param {number[]} unseen
   * @param {boolean} [keepCopy] whether the copy so far has lines that the file no longer does
   */
  advance(now, unseen, keepCopy = false) {
    const earlier = this.entry.copy
    if (!now || now.partial) unseen = []
    const copy = now && unseen.length > 0 ? this.#keep(now.bytes) : undefined
    if (!keepCopy && earlier !== copy && earlier !== this.entry.former?.copy) this.#record.discard(this.path, earlier)
    const version = hash(now?.version ?? stateOf(this.path)?.version ?? '')
    Object.assign(this.entry, {
      version,
      lines: now?.text.trim() ? now.rows.length : 0,
      mode: now?.mode,
      copy,
      unseen: rangesOf(unseen),
    })
    this.inode = stateOf(this.path)?.inode ?? this.inode
    this.#seams = undefined
  }

  /** @param {number[]} unseen fewer lines than before, of the same content */
  narrow(unseen) {
    this.entry.unseen = rangesOf(unseen)
    this.#seams = undefined
    if (unseen.length > 0) return
    this.#record.discard(this.path, this.entry.copy)
    delete this.entry.copy
  }

  /**
   * Remembers the content so far, which the file no longer has, in case it comes back or is retyped.
   * @param {boolean} restorable
   */
  setAside(restorable) {
    const { unseen, copy, mode } = this.entry
    this.entry.former = { unseen, copy, mode }
    this.restorable = restorable
  }

  /**
   * Puts the file back, and reports whether that worked.
   * @param {Snapshot} earlier
   */
  restore(earlier) {
    if (!putBack(this.path, earlier.bytes, earlier.mode)) return false
    delete this.entry.former
    this.advance(Snapshot.read(this.path), earlier.unseen)
    return true
  }

  /**
   * Keeps some content of this file for the user, and returns where, if it may be on disk and there was room.
   * @param {Snapshot} snapshot
   */
  preserve({ bytes }) {
    return this.#record.onDisk(this.path, this.#keep(bytes))
  }

  /** @param {boolean} credential whether the file holds secrets. If not, its copies can go from memory to the disk. */
  learn(credential) {
    this.entry.credential ??= credential
    for (const state of [this.entry, this.entry.former]) {
      const bytes = this.#record.bytes(this.path, state?.copy)
      if (bytes) this.#keep(bytes)
    }
  }

  /** @param {Buffer} bytes */
  #keep(bytes) {
    return this.#record.keep(this.path, bytes, this.entry.credential === false)
  }
}
