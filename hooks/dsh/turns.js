// The start of each turn, where earlier results may be set aside, and the events after which the sidecar's copy of a conversation is brought level.
import { noticeMessage } from './messages.js'
import { replaceResults } from './replace.js'
import { safely } from './safely.js'

/** @import { Step, StepDecision } from './harness.js' */

/** @type {(plugin: import('./plugin.js').Plugin, guard: import('./guard/index.js').Guard) => void} */
export function followTurns(plugin, guard) {
  const { ctx, sidecar } = plugin

  /** @type {(step: Step, decision: StepDecision) => Promise<StepDecision | undefined>} */
  const enter = async ({ agent: { session }, turn, signal }, decision) => {
    const mirror = plugin.mirror(session)
    const begins = mirror.turn !== turn
    if (decision.kind !== 'enter' || !sidecar.routes.enabled || !(mirror.wasRewritten() || begins)) return
    mirror.turn = turn
    /** @type {import('./protocol.js').Reply | undefined} */
    const reply = await plugin.ask(session, begins ? 'turn' : 'mended', { messages: decision.messages }, signal)
    if (!reply && sidecar.trouble && !mirror.troubled) {
      mirror.troubled = turn
      plugin.print(sidecar.sayTrouble(mirror.lang))
    }
    const { replacements, files } = reply ?? {}
    if (replacements && (await safely(() => guard.allowShelving(session, files ?? []))))
      safely(() => replaceResults(ctx, session, replacements))
    // However much of that was done, the sidecar must go by what the model really has.
    // Nothing is awaited before this, or the events of the replacements would have it all sent once more.
    if (!reply || replacements) mirror.resend(sidecar.child)
    const notices = (reply?.notices ?? []).map((notice) => noticeMessage(session, notice))
    return { ...decision, messages: [...decision.messages, ...notices] }
  }
  /** @type {(step: Step, next: () => Promise<StepDecision>) => Promise<StepDecision>} */
  const preStep = async (step, next) => {
    const decision = await next()
    return (await safely(() => enter(step, decision))) ?? decision
  }
  // Outside dsh's own listeners, so that we see the skill catalog that they add, and any compaction that they make.
  ctx.on('agent/pre-step', preStep, { prepend: true })

  ctx.on('session/event', (session, event) => {
    if (!['assistant/message', 'tool/result'].includes(event?.type) || !sidecar.routes.enabled) return
    if (event.data?.usage) safely(() => plugin.mirror(session).usage.set(event.data.message.id, event.data.usage))
    // dsh's pruner replaces many results in a row, and those are then sent together.
    queueMicrotask(() => safely(() => sidecar.child && plugin.mirror(session).level(sidecar.child)))
  })
  ctx.on('session/disposed', (session) => safely(() => sidecar.child?.notify('forget', { session: session.header.id })))
}
