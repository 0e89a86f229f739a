use std::process::Command;

use crate::Probe;

#[test]
fn threads_are_free_and_processes_need_their_scope() {
    let probe = Probe::python("");
    probe.gives(&[("import asyncio; result = asyncio.run(asyncio.to_thread(int, '7'))", "7")]);
    probe.refuses(&[
        "subprocess.run(['/bin/true'])",
        "os.fork() or os._exit(0)",
        "os.posix_spawn(sys.executable, [sys.executable, '-c', ''], {})",
        "assert os.system('true') == 0",
    ]);
    Probe::node("").refuses(&["require('child_process').execFileSync('/bin/true')"]);
}

#[test]
fn a_granted_process_runs_and_can_be_stopped() {
    Probe::python("process").gives(&[
        ("result = subprocess.check_output('echo a | tr a b', shell=True, text=True).strip()", "b"),
        ("child = subprocess.Popen(['sleep', '60']); child.kill(); result = child.wait()", "-9"),
    ]);
    Probe::node("process").gives(&[("require('child_process').execSync('printf a')", "a")]);
}

#[test]
fn a_started_process_ends_with_its_worker() {
    let piece = "result = subprocess.Popen(['sleep', '60'], start_new_session=True).pid";
    let id = Probe::results(&mut Probe::python("process").command(&[piece])).remove(0);
    let status = || std::fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
    let has_ended = (0..1000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        status().is_empty() || status().contains("zombie")
    });
    assert!(has_ended, "{}", status());
}

#[test]
fn other_processes_are_out_of_reach() {
    let mut bystander = Command::new("sleep").arg("120").spawn().unwrap();
    let id = bystander.id();
    for scope in ["", "process"] {
        Probe::python(scope).refuses(&[
            format!("import signal; os.kill({id}, signal.SIGCONT)"),
            format!("import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {id})"),
            format!("import resource; resource.prlimit({id}, resource.RLIMIT_CORE, (0, 0))"),
            format!("os.setpriority(os.PRIO_PROCESS, {id}, 19)"),
            format!("os.pidfd_open({id})"),
        ]);
    }
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn the_memory_limit_cannot_be_raised_and_shared_memory_is_refused() {
    let pieces = [
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
        "import mmap; mmap.mmap(-1, 4096)",
    ];
    let results = Probe::results(&mut Probe::python("").command(&pieces));
    assert!(results.iter().all(|result| result.starts_with("failed")), "{results:?}");
}
