# Loaded into a Tk program, this lists its controls whenever the file $PROBE_ASK appears.
namespace eval probe {
    proc poll {} {
        after 150 probe::poll
        if {[file exists $::env(PROBE_ASK)] && [catch answer]} {puts stderr $::errorInfo}
    }

    proc answer {} {
        file delete $::env(PROBE_ASK)
        set surfaces [lmap top [tops .] {
            variable controls {}
            walk $top [box $top]
            set bar [expr {[winfo class $top] eq "Menu" ? "" : [menubar $top]}]
            if {$bar ne ""} {walk $bar [box $bar]}
            format {{"box":[%s],"controls":[%s]}} [join [box $top] ,] [join $controls ,]
        }]
        set file [open $::env(PROBE_ANSWER) w]
        fconfigure $file -encoding utf-8
        puts $file "\[[join $surfaces ,]\]"
        close $file
    }

    proc is_bar w {expr {[winfo class $w] eq "Menu" && [$w cget -type] eq "menubar"}}
    proc menubar top {foreach w [winfo children $top] {if {[is_bar $w]} {return $w}}}
    proc box w {list [winfo rootx $w] [winfo rooty $w] [winfo width $w] [winfo height $w]}
    proc option {w name} {expr {[catch {$w cget -$name} value] ? "" : $value}}
    proc quote text {return \"[string map {\\ \\\\ \" \\\"} $text]\"}
    proc flag value {expr {$value ? "true" : "false"}}

    proc tops w {
        set found [expr {[winfo toplevel $w] eq $w && [winfo viewable $w] && ![is_bar $w] ? [list $w] : {}}]
        foreach each [winfo children $w] {lappend found {*}[tops $each]}
        return $found
    }

    proc add {kind box clip enabled args} {
        variable controls
        set entry [format {"kind":"%s","box":[%s],"clip":[%s],"enabled":%s} $kind [join $box ,] [join $clip ,] \
            [flag $enabled]]
        foreach {key value} $args {append entry ",\"$key\":$value"}
        lappend controls "{$entry}"
    }

    proc typed w {
        if {[option $w show] ne "" || [lindex [$w xview] 0] > 0 || [lindex [$w xview] 1] < 1} {return null}
        quote [$w get]
    }

    proc checked w {
        if {[string match T* [winfo class $w]]} {return [flag [$w instate selected]]}
        upvar #0 [$w cget -variable] state
        flag [expr {[info exists state] && $state eq [option $w \
            [expr {[winfo class $w] eq "Checkbutton" ? "onvalue" : "value"}]]}]
    }

    # Tk tells only which entry or tab is at a point, so this tries points and gives each one's box.
    proc scan {w command step_x step_y} {
        lassign [box $w] left top width height
        set found {}
        for {set y 1} {$y < $height} {incr y $step_y} {
            for {set x 3} {$x < $width} {incr x $step_x} {
                set n [apply [list {w x y} $command] $w $x $y]
                if {![string is integer -strict $n]} continue
                if {![dict exists $found $n]} {dict set found $n [list $x $y]}
                dict set last $n [list $x $y]
            }
            if {[winfo class $w] eq "TNotebook" && $y > 80} break
        }
        dict map {n first} $found {
            lassign [concat $first [dict get $last $n]] x y right bottom
            list [expr {$left + $x - 2}] [expr {$top + $y}] [expr {min($right + $step_x, $width) - $x}] \
                [expr {$bottom - $y + $step_y}]
        }
    }

    proc entries {w clip} {
        dict for {n box} [scan $w {$w index @$x,$y} [expr {[is_bar $w] ? 2 : [winfo width $w]}] 2] {
            if {[$w type $n] in {separator tearoff}} continue
            add menuitem $box $clip [expr {[$w entrycget $n -state] ne "disabled"}] name \
                [quote [$w entrycget $n -label]]
            if {[$w type $n] in {checkbutton radiobutton}} {add ignore [lreplace $box 2 2 [lindex $box 3]] $clip 1}
        }
    }

    proc tabs {w clip} {
        dict for {n box} [scan $w {$w identify tab $x $y} 2 2] {
            set selected [flag [expr {$n == [$w index current]}]]
            add tab $box $clip [expr {[$w tab $n -state] ne "disabled"}] name \
                [quote [$w tab $n -text]] selected $selected
        }
    }

    proc walk {w clip} {
        set box [box $w]
        set on [expr {[catch {$w instate disabled} off] ? [option $w state] ne "disabled" : $off ne "1"}]
        set text [option $w text]
        set class [winfo class $w]
        if {$class in {Checkbutton Radiobutton} && ![$w cget -indicatoron]} {set class Button}
        switch -regexp -- $class {
            ^T?Button$ {add [expr {$text eq "" ? "icon" : "button"}] $box $clip $on name [quote $text]}
            ^T?Checkbutton$ {add checkbox $box $clip $on name [quote $text] checked [checked $w] with_caption true}
            ^T?Radiobutton$ {add radio $box $clip $on name [quote $text] checked [checked $w] with_caption true}
            ^T?Entry$ {add field $box $clip $on value [typed $w]}
            ^T?Spinbox$ {add spinbox $box $clip $on value [typed $w]}
            ^TCombobox$ {add list $box $clip $on value [typed $w]}
            ^T?Menubutton$ {add list $box $clip $on value [quote $text]}
            ^T?Scale$ {add slider $box $clip $on}
            ^T?Scrollbar$ {add \
                [expr {[lindex [$w get] 1] - [lindex [$w get] 0] < 1 ? "scrollbar" : "ignore"}] $box $clip 1}
            ^(Text|Ctext)$ {add [expr {$on ? "area" : "ignore"}] $box $clip 1}
            ^(Listbox|Treeview|Canvas)$ {add ignore $box $clip 1}
            ^Menu$ {entries $w $clip}
            ^TNotebook$ {tabs $w $clip}
        }
        lassign [concat $box $clip] x y width height left top across down
        set corner [list [expr {max($x, $left)}] [expr {max($y, $top)}]]
        lappend corner [expr {min($x + $width, $left + $across) - max($x, $left)}] \
            [expr {min($y + $height, $top + $down) - max($y, $top)}]
        foreach each [winfo children $w] {
            if {[winfo toplevel $each] ne $each && [winfo viewable $each]} {walk $each $corner}
        }
    }

    poll
}
