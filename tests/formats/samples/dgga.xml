<algtune>
  <cmd>./solve $mode $instance $seed $depth $rate $extra0</cmd>
  <node type="and" name="top" start="0" end="0">
    <node type="or" name="mode" prefix="--mode=" categories="deep,flat,odd">
      <node type="and" name="depth" prefix="--depth " start="1" end="9"/>
      <node type="and" name="none" start="0" end="0"/>
      <node type="or" name="hidden" start="1" end="2">
        <node type="and" name="rate" prefix="-r" start="0.0" end="1.0"/>
      </node>
    </node>
  </node>
  <seedgenome><variable name="mode" value="deep"/><variable name="depth" value="3"/></seedgenome>
  <seedgenome><variable name="mode" value="flat"/></seedgenome>
  <forbidden><forbid><setting name="depth" value="7"/></forbid></forbidden>
</algtune>
