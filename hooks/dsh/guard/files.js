// The guarded files of one conversation: how a file comes to be guarded, and how each is kept level with the disk.
import { GuardedFile, Snapshot } from './file.js'
import { Output } from './output.js'
import { hash } from './record.js'
import { Review } from './review.js'
import { Search } from './search.js'

/** @import { CutRecord } from './record.js' */
/** @import { Scene } from './review.js' */
/** @typedef {Pick<Scene, 'activity' | 'context' | 'teller'> & {workspace: () => string, storage: string}} Surroundings */

/** A file's times come from a clock that lags the process's by up to a tick. */
const tickMs = 20

export class GuardedFiles {
  /** @type {Map<string, GuardedFile>} */
  #files = new Map()
  /** When every file was last looked at. */
  #lookedAt = Date.now()
  /** @type {CutRecord} */
  #record
  #around

  /**
   * @param {CutRecord} record
   * @param {Surroundings} around
   */
  constructor(record, around) {
    this.#record = record
    this.#around = around
    for (const path of Object.values(record.paths)) this.get(path)
  }

  /** Those that could still lose a line. */
  get watched() {
    return [...this.#files.values()].filter((file) => file.watched)
  }

  /** Whether the record has a file with unseen lines whose path is not known. */
  get anyUnplaced() {
    return Object.entries(this.#record.cuts).some(([key, { unseen }]) => unseen?.length && !this.#record.paths[key])
  }

  /**
   * Returns the file at a path if the record has it, which the first release did by the path's hash alone.
   * @param {string} path without links
   */
  get(path) {
    return this.#files.get(path) ?? (this.#record.cuts[hash(path)] ? this.open(path, 'read') : undefined)
  }

  /**
   * Returns the file at a path, entering it in the record if need be.
   * @param {string} path without links
   * @param {string} tool
   */
  open(path, tool) {
    const [key, record] = [hash(path), this.#record]
    const file = this.#files.get(path) ?? new GuardedFile(record, path, (record.cuts[key] ??= { tool }))
    if (!file.watched) file.firstCall = file.firstSinceRestore = this.#around.activity.next
    record.paths[key] = path
    this.#files.set(path, file)
    return file
  }

  /**
   * Guards a file whose cut the record does not have, because it was damaged or has expired.
   * @param {string} path without links
   */
  presumeCut(path) {
    if (!this.get(path)) this.open(path, 'read').entry.unseen = [[1, 1]]
  }

  /**
   * Guards lines that came from another file, or from another agent's view of this one.
   * @type {Scene['follow']}
   */
  follow = (path, now, unseen, { entry, path: source }) => {
    const file = this.open(path, entry.tool)
    const own = file.hasChanged() ? [] : file.unseen
    // Text from a credential file is as secret under any name. Whether another name is itself one has yet to be asked.
    if (entry.credential || path === source) file.entry.credential = entry.credential
    if (entry.tool === 'read') file.entry.tool = 'read'
    delete file.entry.former
    file.advance(now, [...own, ...unseen])
  }

  /**
   * Brings files level with the disk, and deals with whatever has happened to them.
   * @param {GuardedFile[]} [only]
   */
  look(only) {
    const { activity } = this.#around
    const args = () => [...activity.acting(), ...activity.since(0).reverse()].map((call) => call.args)
    const [search, started] = [new Search(this.#around, args, this.#lookedAt - tickMs), Date.now()]
    const scene = { ...this.#around, search, follow: this.follow }
    let changed = false
    for (const file of only ?? this.watched) {
      if (file.entry.unseen?.length && !file.entry.copy) this.#takeCopy(file)
      else if (file.watched && file.hasChanged()) new Review(file, scene).run()
      else continue
      changed = true
    }
    if (changed) this.#record.save()
    if (only) return
    this.#lookedAt = started
    activity.forgetEndedJobs()
  }

  /** Postpones the expiry of all that is stored. A copy that has gone all the same is taken again. */
  renew() {
    const record = this.#record
    for (const { path, entry } of this.watched) {
      record.onDisk(path, entry.former?.copy)
      if (!record.onDisk(path, entry.copy) && !record.inMemory(entry.copy)) delete entry.copy
    }
    record.renew()
    record.save()
  }

  /**
   * Copies a file that has no copy yet, as in a fork or under a record of the first release. Its line
   * numbers hold only if it is unchanged. Otherwise, whatever no result shows is unseen.
   * @param {GuardedFile} file
   */
  #takeCopy(file) {
    const now = Snapshot.read(file.path)
    if (!now || !file.hasChanged()) return file.advance(now, file.unseen)
    file.advance(now, now.notShownIn(now.all, new Output(this.#around.context.results().join('\n'))))
  }
}
