// A seat is where one player plays one turn. It is a folder, so that the player needs no way into the trial's network namespace.
//
// The player says that it has come, and then the two sides take turns: the trial writes the pages of a request, and the player
// writes a reply. What is left in the folder is a record of all that the player was shown.
import * as fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

export class Seat {
  constructor(folder) {
    this.folder = folder
  }

  has(name) {
    return fs.existsSync(join(this.folder, name))
  }

  get(name) {
    return JSON.parse(fs.readFileSync(join(this.folder, name), 'utf8'))
  }

  /** Writes by renaming, so that the other side never reads half of it. */
  put(name, value = true) {
    const file = join(this.folder, name)
    fs.writeFileSync(`${file}.partial`, JSON.stringify(value))
    fs.renameSync(`${file}.partial`, file)
  }

  /** Waits until one of the names has been put. */
  async waitFor(...names) {
    while (!names.some((name) => this.has(name))) await sleep(200)
  }

  /** The number of the step that has no reply yet. */
  get step() {
    let step = 1
    while (this.has(`reply-${step}`)) step++
    return step
  }
}
