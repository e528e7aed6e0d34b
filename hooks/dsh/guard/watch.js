// The guard of one conversation: what it does at a cut, around each call, and as steps and turns go by.
import { resolve } from 'node:path'
import { storageFolder } from '../binary.js'
import { plainText } from '../messages.js'
import { safely } from '../safely.js'
import { Activity, mayWrite } from './activity.js'
import { Context, isCut } from './context.js'
import { realPath } from './disk.js'
import { Snapshot } from './file.js'
import { GuardedFiles } from './files.js'
import { numbersIn, without } from './lines.js'
import { Output } from './output.js'
import { CutRecord } from './record.js'
import { refusal } from './refusal.js'
import { pathsNamed } from './search.js'
import { Teller } from './teller.js'

/** @import { Exec, Result, Session } from '../harness.js' */
/** @import { Plugin } from '../plugin.js' */
/** @import { Range } from '../protocol.js' */
/** @import { GuardedFile } from './file.js' */

/** @type {(text: string) => number[]} the lines in a read's text. Its `value` will not do: another plugin may have cut the text. */
const numbersRead = (text) => [...text.matchAll(/\n(\d+): /g)].map(([, digits]) => Number(digits))

export class Watch {
  /**
   * The lines that this step has read. They count from the next, since a write in the same step was composed without them.
   * @type {Map<GuardedFile, {version?: string, numbers: number[]}>}
   */
  justRead = new Map()

  #plugin
  #session
  #record
  /** @type {number | undefined} */
  #turn
  #asking = false

  /**
   * @param {Plugin} plugin
   * @param {Session} session
   * @param {() => Watch[]} ancestors the guards of the agents that a subagent works for, nearest first
   */
  constructor(plugin, session, ancestors) {
    const [{ id, parentSession }, mirror] = [session.header, plugin.mirror(session)]
    // A subagent has a parent too, but only a fork begins with its parent's history.
    const forkedFrom = parentSession && session.deriveMessages().length > 0 ? parentSession : undefined
    const storage = storageFolder(plugin.home)
    const record = new CutRecord(storage, id, forkedFrom)
    const lineage = () => [session, ...ancestors().map((watch) => watch.#session)]
    this.#plugin = plugin
    this.#session = session
    this.#record = record
    this.ancestors = ancestors
    this.workspace = () => mirror.workspace ?? process.cwd()
    this.activity = new Activity(plugin.ctx, session)
    this.context = new Context(session)
    this.teller = new Teller(plugin, lineage, () => (record.lang = mirror.lang ?? record.lang) ?? 'en')
    const { activity, context, teller, workspace } = this
    this.files = new GuardedFiles(record, { activity, context, teller, workspace, storage })
    for (const path of context.cutPaths()) this.files.presumeCut(this.#real(path))
  }

  /** @param {string} path */
  #real = (path) => realPath(resolve(this.workspace(), path))

  /** @type {(exec: Exec) => string | undefined} the one file that a call writes, if it is a tool of that kind */
  #target({ name, arguments: args }) {
    const path = /^(write|edit|str_replace_editor)$/.test(name) && (args?.file_path ?? args?.path)
    return typeof path === 'string' ? this.#real(path) : undefined
  }

  /** Whether the conversation has never had a cut, in which case no call needs the disk. */
  get #idle() {
    return !this.#record.lost && Object.keys(this.#record.cuts).length === 0
  }

  /**
   * @param {Exec} exec
   * @returns {string | undefined} why the call must not run
   */
  beforeCall(exec) {
    if (!mayWrite(exec)) return
    for (const ancestor of this.ancestors()) this.#share(ancestor)
    const target = this.#idle && !JSON.stringify(exec.arguments)?.includes('[jev') ? undefined : this.#target(exec)
    if (this.files.anyUnplaced) for (const path of pathsNamed(exec.arguments, this.workspace())) this.files.get(path)
    if (target && this.#record.lost) this.files.presumeCut(target)
    this.#look(target) // What has happened so far is not this call's doing.
    const reason = refusal(this, exec, target)
    if (!reason) return void this.activity.running.add(exec)
    this.activity.refuse(exec, target)
    this.#record.save()
    return reason
  }

  /**
   * @param {Exec} exec
   * @param {Result} result as the model gets it
   * @param {string} [original] its text before we changed it
   */
  afterCall(exec, result, original) {
    const shown = plainText(result.content) ?? ''
    this.context.noteResult(exec.callId, shown, original)
    if (this.activity.running.has(exec)) this.#afterWriting(exec, result)
    if (exec.name !== 'read') return original && isCut(shown) ? this.#guardPrinted(exec, original, shown) : undefined
    if (result.isError || exec.parent !== undefined || this.#idle || isCut(shown)) return
    const path = this.#real(result.value.path)
    if (this.#record.lost) this.files.presumeCut(path)
    const file = this.files.get(path)
    if (!file?.watched) return
    this.#look(path)
    const [{ version }, earlier] = [file.entry, this.justRead.get(file)]
    const numbers = [
      ...(earlier && earlier.version === version ? earlier.numbers : []),
      ...numbersRead(original ?? shown),
    ]
    this.justRead.set(file, { version, numbers })
  }

  /**
   * @param {Exec} exec
   * @param {Result} result
   */
  #afterWriting(exec, result) {
    const target = this.#idle ? undefined : this.#target(exec)
    try {
      const file =
        target && exec.name === 'write' && exec.parent === undefined && !result.isError && this.files.get(target)
      // The model has composed all of the file, and was allowed to.
      if (file && !file.entry.former) file.advance(Snapshot.read(file.path), [])
      if (file) this.#record.save()
      this.#look(target)
      // The agents above learn of the change now, so that they do not take it for the work of a call of their own.
      for (const ancestor of this.ancestors()) ancestor.#look(target)
    } finally {
      this.activity.finish(exec, result, target)
    }
  }

  /**
   * Records a cut of a read, and reports whether all is safely on disk. If not, the cut must not be made.
   * @param {Exec} exec
   * @param {Result} result
   * @param {string} text
   * @param {Range[]} hidden
   */
  async recordCut(exec, { value }, text, hidden) {
    const path = this.#real(value.path)
    // No copy of a credential file is stored, so none of its lines may be hidden.
    if ((await this.#areCredentials([path, value.path]))?.includes(true) !== false) return false
    this.#look(path)
    const now = Snapshot.read(path)
    if (!now || now.partial || exec.signal?.aborted) return false
    const file = this.files.open(path, 'read')
    const outside = without(file.unseen, numbersRead(text))
    Object.assign(file.entry, { tool: 'read', credential: false })
    file.advance(now, [...outside, ...numbersIn(hidden)])
    if (!this.#isSafe([file])) return (file.narrow(outside), false)
    for (const ancestor of this.ancestors()) ancestor.#share(this)
    return true
  }

  /**
   * The output of a search or a command can be cut too, and it may be a file's text.
   * @type {(exec: Exec, original: string, shown: string) => void}
   */
  #guardPrinted(exec, original, shown) {
    const [printed, kept] = [new Output(original), new Output(shown)]
    for (const path of pathsNamed(exec.arguments, this.workspace())) {
      const now = Snapshot.read(path)
      const hidden = now ? now.notShownIn(now.shownIn(printed), kept) : []
      if (!now || hidden.length === 0) continue
      this.#look(path)
      const file = this.files.open(path, 'read')
      file.entry.tool = 'read'
      file.advance(now, [...file.unseen, ...hidden])
    }
    this.#record.save()
    void this.#storeCopies()
  }

  /**
   * Records that the text of some files leaves the context, and reports whether all is safely on disk.
   * @param {{path: string, keptText?: string}[]} leaving
   */
  async recordShelving(leaving) {
    const paths = leaving.map(({ path }) => this.#real(path))
    const answers = await this.#areCredentials([...paths, ...leaving.map(({ path }) => path)])
    if (!answers) return false
    this.files.look()
    const files = leaving.flatMap(({ keptText = '' }, i) => {
      const now = Snapshot.read(paths[i])
      if (!now) return []
      const file = this.files.open(paths[i], 'shelved')
      const hasGaps = file.wasCut && keptText !== ''
      Object.assign(file.entry, {
        tool: hasGaps ? 'read' : 'shelved',
        credential: answers[i] || answers[i + paths.length],
      })
      file.advance(now, now.notShownIn(now.all, new Output(keptText)))
      this.justRead.delete(file)
      return [file]
    })
    return this.#isSafe(files)
  }

  /** @param {GuardedFile[]} files */
  #isSafe(files) {
    this.#record.lang = this.#plugin.mirror(this.#session).lang ?? this.#record.lang
    return files.every(({ entry }) => entry.credential || !this.#record.inMemory(entry.copy)) && this.#record.save()
  }

  /** @param {number} turn */
  beforeStep(turn) {
    for (const [file, { version, numbers }] of this.justRead) {
      if (file.entry.version === version) file.narrow(without(file.unseen, numbers))
    }
    if (this.justRead.size > 0) this.#record.save()
    this.justRead.clear()
    if (turn !== this.#turn) this.files.renew()
    if (turn !== this.#turn || this.activity.hasJobs) this.#look()
    if (this.activity.composed) this.teller.doubtDeletions()
    this.#turn = turn
  }

  endTurn() {
    this.#look()
    for (const file of this.files.watched) file.restorable = false
    this.activity.endTurn()
    this.context.endTurn()
    this.teller.endTurn()
  }

  /** @param {string} [path] the only file to look at */
  #look(path) {
    const file = path === undefined ? undefined : this.files.get(path)
    if (path === undefined || file) this.files.look(file && [file])
    void this.#storeCopies()
  }

  /**
   * Takes over the cuts of another agent that works on the same task, since either may pass its cut view to the other.
   * @param {Watch} other
   */
  #share(other) {
    for (const file of other.files.watched) {
      if (!file.wasCut || this.files.get(file.path)) continue
      other.#look(file.path)
      const now = Snapshot.read(file.path)
      if (now) this.files.follow(file.path, now, file.unseen, file)
      this.#record.save()
    }
  }

  /**
   * The sidecar has the rule for which files hold credentials. There is no answer while it is dead.
   * @type {(paths: string[]) => Promise<boolean[] | undefined>}
   */
  async #areCredentials(paths) {
    return (await this.#plugin.ask(this.#session, 'credentialFiles', { paths }))?.answers
  }

  /** Moves copies from memory to the disk, once it is known that they may go there. */
  async #storeCopies() {
    const files = this.files.watched.filter(({ entry }) => entry.credential === undefined)
    if (files.length === 0 || this.#asking || !this.#plugin.sidecar.child) return
    this.#asking = true
    const answers = await this.#areCredentials(files.map(({ path }) => path))
    this.#asking = false
    await safely(() => {
      answers?.forEach((credential, i) => files[i].learn(credential))
      this.#record.save()
    })
  }
}
